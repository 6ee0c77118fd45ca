#pragma once

// A good point spares the search from proving a bound that is too low for the tone. Its value sets only how high a
// bound is proved, so nothing here needs care about rounding.

#include <vector>

#include "verify/shannon/tone.hpp"

namespace tonewise::verify {

/// The most that the points of a local ascent from these powers are worth. Points that miss a
/// floor do not count, so it may be minus infinity.
double ascend(ShannonTone const& tone, std::vector<double> power, int steps);

/// The best of the ascents from each line alone, and from all the lines at their caps.
double best_ascent(ShannonTone const& tone);

}  // namespace tonewise::verify
