#pragma once

#include "echo/ruler.hpp"

namespace tonewise::echo {

struct Reflection {
  double time_s;  ///< Of its peak.
  double distance_m;
  double amplitude_v;      ///< From where the trace stood before it. Negative where the impedance falls.
  bool of_source = false;  ///< Whether it is the mismatch between the source and the first cable.
};

/// The mismatch at the source, and then the peaks that stand out by `threshold_v` from the backscatter of the loop's
/// first cable, in order of time, up to `most` in all.
std::vector<Reflection> find_reflections(std::vector<double> trace, Loop const& loop, Ladders const& ladders,
                                         Pulse const& pulse, double threshold_v, std::size_t most);

}  // namespace tonewise::echo
