#pragma once

// Plain sequential answers in long double, straight from a Problem. They share no code with the solver.

#include <optional>
#include <vector>

#include "tone/model.hpp"
#include "tonewise/tonewise.hpp"

namespace tonewise::test {

struct Loading {
  std::vector<int> bits;
  std::vector<double> power_w;
};

/// None if no powers within the masks and budgets carry these bits.
std::optional<std::vector<double>> least_powers(Problem const& problem, int tone, std::vector<int> const& bits);

std::vector<Loading> feasible_loadings(Problem const& problem, int tone);

double value_of(Loading const& loading, tone::Prices const& prices);
double tone_maximum(Problem const& problem, int tone, tone::Prices const& prices);

/// The best objective over every combination of the tones' loadings; none if the targets cannot be met.
std::optional<double> enumerated_optimum(Problem const& problem);

/// The bound that a solution's prices give, with exact maxima.
double dual_bound(Problem const& problem, Solution const& solution);

/// The most bits that one line carries without crosstalk, by adding the cheapest bit while its budget lasts.
std::int64_t greedy_bits(Problem const& problem, int line);

/// Expects the masks, budgets, SINRs and totals to hold.
void expect_valid(Problem const& problem, Solution const& solution);

}  // namespace tonewise::test
