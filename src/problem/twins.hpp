#pragma once

#include <vector>

#include "tonewise/problem.hpp"

namespace tonewise {

inline constexpr int no_twin = -1;

/// For each line, the nearest earlier one with which it can change places and leave every number of the problem
/// exactly as it is, but for the weights. A line that has none gets `no_twin`.
std::vector<int> earlier_twins(Problem const& problem);

}  // namespace tonewise
