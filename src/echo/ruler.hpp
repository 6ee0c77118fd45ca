#pragma once

#include "echo/ladder.hpp"

namespace tonewise::echo {

/// Between the distance of a resistive reflector and the time of its echo's peak, which on a lossy line lags the wave's
/// front. Distances run along the loop's sections, and past its end along more of the last cable.
class Ruler {
 public:
  Ruler(Loop const& loop, Ladders const& ladders, Pulse const& pulse);

  double time_s(double distance_m) const;
  double distance_m(double time_s) const;

 private:
  struct Stretch {
    double length_m;
    double slowness_s_per_m;
    int cable;
  };

  double width_s_;
  std::vector<double> omegas_;
  std::vector<Stretch> stretches_;
  /// By cable and frequency: the propagation constant, less the front's own delay. Empty for other loops' cables.
  std::vector<std::vector<std::complex<double>>> excess_per_m_;
};

}  // namespace tonewise::echo
