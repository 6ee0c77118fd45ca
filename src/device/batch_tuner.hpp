#pragma once

#include <cstddef>
#include <vector>

namespace tonewise::device {

/// Finds the fastest batch size by timing the first launches of real work, doubling from `least` to `most`.
/// It is for kernels whose results do not depend on the batch size.
class BatchTuner {
 public:
  BatchTuner(int least, int most);

  int size() const { return sizes_[measuring() ? launches_ / launches_per_size : fastest_]; }
  bool measuring() const { return sizes_.size() > 1 && launches_ < sizes_.size() * launches_per_size; }

  /// What the launch at size() cost.
  void record(double seconds_per_item);

 private:
  // The first launch at a size finds the caches cold, and any launch may be interrupted: the best one counts.
  static constexpr std::size_t launches_per_size = 5;

  std::vector<int> sizes_;
  std::size_t launches_ = 0;
  std::size_t fastest_ = 0;
  double least_seconds_ = 0;
};

}  // namespace tonewise::device
