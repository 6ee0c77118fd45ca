#pragma once

#include <cstdint>
#include <vector>

#include "device/context.hpp"
#include "tonewise/tonewise.hpp"

namespace tonewise::balance {

/// The summed bits per symbol of two sets of lines.
struct RatePoint {
  double x;
  double y;
};

/// Proved of all spectra: x_weight * x + y_weight * y <= bound.
struct HalfPlane {
  double x_weight;
  double y_weight;
  double bound;
};

struct Region {
  Algorithm algorithm;
  std::vector<RatePoint> points;  ///< Achieved, undominated and evenly spread, by rising x.
  std::vector<HalfPlane> bounds;
  Stop stop = Stop::converged;
};

/// Whether the algorithm has no weights, so that each point is a solve of a copy of the problem with lower budgets.
inline bool traces_by_back_off(Algorithm algorithm) {
  return algorithm == Algorithm::iwf || algorithm == Algorithm::mipb || algorithm == Algorithm::static_spectra;
}

/// The targets of the lines in `x` and `y` are set aside. Other lines keep theirs, and send only what those need.
/// The time limit is for the whole region. There are no points if the other lines' targets cannot be met.
Region rate_region(Problem problem, std::vector<int> const& x, std::vector<int> const& y, int points,
                   Options const& options, device::Context const& context);

/// The corners of what the half-planes leave of the first quadrant, from the y axis to the x axis.
std::vector<RatePoint> outer_bound(std::vector<HalfPlane> const& bounds);

}  // namespace tonewise::balance
