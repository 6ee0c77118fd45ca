#pragma once

#include <complex>
#include <vector>

#include "tonewise/problem.hpp"

namespace tonewise {

/// Lines whose crosstalk into each other is cancelled by zero forcing.
struct VectoringGroup {
  std::vector<int> lines;  ///< Their places in the problem.
  double residual = 0;     ///< The share of each crosstalk gain within the group that is left.
};

struct Vectoring {
  std::vector<VectoringGroup> groups;
  bool upstream = false;  ///< Then the receivers have a canceller, where downstream the transmitters have a precoder.
};

/// Sets the problem's `gains` from a complex channel, as (tone, receiver, transmitter), with the groups vectored.
/// Downstream it also sets `wire_gains`, and upstream it passes `noise_w` through the canceller.
///
/// A line is left out of its group on the tones where its mask is 0.
/// Where a group's channel is singular, the tone is switched off for that group in `mask_w`. The result lists those
/// tones for each group. Throws InputError, and leaves the problem as it was, if an argument cannot be used.
std::vector<std::vector<int>> zero_force(Problem& problem, std::vector<std::complex<double>> const& channel,
                                         Vectoring const& vectoring);

}  // namespace tonewise
