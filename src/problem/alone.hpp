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

/// The most bits per symbol that the line can carry on these tones within its budget: the cheapest bits come first.
std::int64_t most_bits_alone(Line const& line, std::vector<LoneTone> const& tones);

}  // namespace tonewise
