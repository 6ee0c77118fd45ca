#pragma once

#include <cstdint>
#include <vector>

#include "tonewise/problem.hpp"

namespace tonewise {

/// A tone of a line that has the cable to itself.
struct LoneTone {
  double gain;
  double noise_w;
  double mask_w;
};

struct LoneBest {
  std::int64_t bits;  ///< Per symbol.
  double next_bit_w;  ///< What the cheapest bit that the budget cannot buy would cost. It is infinite if there is none.
};

/// The most that the line can carry on these tones within its budget: the cheapest bits come first.
LoneBest best_alone(Line const& line, std::vector<LoneTone> const& tones);

/// The same for a line of the problem. Behind a precoder, only its own wire's budget counts.
LoneBest best_alone(Problem const& problem, std::size_t line);

/// Whether some line cannot meet its target even alone.
bool has_hopeless_target(Problem const& problem);

}  // namespace tonewise
