#pragma once

// What follows from a region's lowest SNRs, with the least powers that give them.

#include <vector>

#include "verify/search/network.hpp"
#include "verify/shannon/region.hpp"

namespace tonewise::verify {

class Corner {
 public:
  explicit Corner(Region const& region);

  /// False if no powers within the region give these SNRs, and so none give higher ones. Nothing else is then valid.
  bool feasible() const { return feasible_; }

  /// It is rounded up.
  double value() const { return value_; }
  double snr(int line) const { return snr_[line]; }
  Network const& under() const { return under_; }

  /// The SNR at which a line earns this much more than at the corner, before the cost of power. One is rounded down,
  /// and the other up.
  double least_snr_gaining(int line, double gain) const;
  double most_snr_gaining(int line, double gain) const;

  /// The cost of the least powers is convex in each SNR, and each makes the others dearer. So no line goes past what
  /// would pay with the others at the corner, and together they gain no more than the sum of what each would there.
  bool limit_to_solo_gains(Region& region, double cut_off) const;

 private:
  double most_rise(Region const& region, int line) const;
  double solo_gain(Region& region, int line) const;

  std::shared_ptr<ShannonTone const> tone_;
  std::vector<double> snr_;
  Network under_;
  bool feasible_ = false;
  double value_ = 0;
};

}  // namespace tonewise::verify
