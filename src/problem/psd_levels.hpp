#pragma once

#include <cmath>
#include <vector>

namespace tonewise {

// A DSLAM accepts levels from 0 down to -95 dBm/Hz, in half decibels. A level counts those steps from 0 dBm/Hz.
inline constexpr double level_step_db = 0.5;
inline constexpr int lowest_level = -190;

/// The tones on which breakpoints may stand, and the power that a level sends on one of them.
struct ProfileGrid {
  std::vector<double> frequencies_hz;
  double watts_at_0_db;  ///< The power of one tone at 0 dBm/Hz.

  double watts(double level) const { return watts_at_0_db * std::exp(level * level_step_db * (std::log(10.0) / 10)); }

  /// Whether the mask is under the lowest level. The equipment switches such a tone off, whatever the profile says.
  bool notched(double mask_w) const {
    constexpr double rounding = 1e-12;  // A mask of exactly the lowest level has been through decibels.
    return mask_w < watts(lowest_level) * (1 - rounding);
  }
};

}  // namespace tonewise
