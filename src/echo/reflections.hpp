#pragma once

#include "echo/ruler.hpp"

namespace tonewise::echo {

/// A peak within this many widths of the pulse's start cannot be told from the mismatch at the source.
inline constexpr double near_end_widths = 3;

struct Reflection {
  double time_s;  ///< Of its peak.
  double distance_m;
  double amplitude_v;  ///< From where the trace stood before it. Negative where the impedance falls.
};

/// The peaks of a trace that stand out by `threshold_v`, in order of time, up to `most` of them.
std::vector<Reflection> find_reflections(std::vector<double> const& trace, Pulse const& pulse, Ruler const& ruler,
                                         double threshold_v, std::size_t most);

}  // namespace tonewise::echo
