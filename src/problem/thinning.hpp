#pragma once

#include <vector>

#include "tonewise/problem.hpp"

namespace tonewise {

/// About `count` of the tones, evenly spread. They are all the tones if there are fewer than twice as many.
std::vector<int> sample_of_tones(int tones, int count);

/// A small likeness of the problem on these tones alone, with its budgets and targets scaled to match.
Problem thinned(Problem const& problem, std::vector<int> const& tones);

/// The same on about `count` tones, with each target the same share as before of what its line could have alone.
Problem likeness_of(Problem const& problem, int count);

}  // namespace tonewise
