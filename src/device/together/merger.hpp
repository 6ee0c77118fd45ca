#pragma once

#include <memory>
#include <vector>

#include "device/queue.hpp"

namespace tonewise::device {

/// Starts independent calls of kernels in as few launches as it can: one for each type of kernel that allows merging.
class Merger {
 public:
  explicit Merger(Queue& queue) : queue_(queue) {}

  /// The launches read a table that this overwrites, so those of the call before must have finished.
  void start(std::vector<Launch> const& calls);

 private:
  void upload(std::vector<unsigned char> const& table);

  Queue& queue_;
  std::shared_ptr<unsigned char> table_;
  std::size_t table_bytes_ = 0;
};

}  // namespace tonewise::device
