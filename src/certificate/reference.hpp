#pragma once

// Plain sequential answers in long double, straight from a Problem. They must share no code with the searches, which
// the self-test and the tests hold to them.

#include <optional>
#include <vector>

#include "problem/loadings.hpp"
#include "tonewise/problem.hpp"
#include "tonewise/solution.hpp"

namespace tonewise::certificate::reference {

/// How near the searches must come to these maxima, at prices near 1 a bit: a tenth of `tone_margin`.
inline constexpr double search_accuracy = 1e-6;

struct Loading {
  std::vector<int> bits;
  std::vector<double> power_w;
};

/// The mask at this index of (tone, line), which is infinite if there is none.
double mask_of(Problem const& problem, std::size_t i);

/// None if no powers within the masks and budgets carry these bits.
std::optional<std::vector<double>> least_powers(Problem const& problem, int tone, std::vector<int> const& bits);

std::vector<Loading> feasible_loadings(Problem const& problem, int tone);

double value_of(Loading const& loading, Prices const& prices);
double tone_maximum(Problem const& problem, int tone, Prices const& prices);

/// The bound that a solution's prices give, with exact maxima.
double dual_bound(Problem const& problem, Solution const& solution);

}  // namespace tonewise::certificate::reference
