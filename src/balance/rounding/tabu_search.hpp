#pragma once

#include <cstdint>
#include <optional>

#include "balance/goal.hpp"

namespace tonewise::balance {

/// An allocation within every cap and budget.
struct Answer {
  Allocation allocation;
  Merit merit;
};

struct ExchangeRules {
  std::int64_t steps;
  std::uint32_t seed;
  bool keep_twins_even;
  tone::Watch const& watch;  ///< Asked now and then on large binders.
  double enough;             ///< A score at which to stop.
};

/// Tabu search over which loading each tone takes, from `current` and among `options`, which are solved, within the
/// caps and sorted by tone. It crosses the limits under penalties that adapt, and leaves in `best` any better answer
/// that it passes, and in `current` where it ended.
void search_exchanges(Goal const& goal, std::vector<double> const& duals, Loadings const& options,
                      ExchangeRules const& rules, Allocation& current, std::optional<Answer>& best);

}  // namespace tonewise::balance
