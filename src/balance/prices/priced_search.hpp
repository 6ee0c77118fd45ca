#pragma once

#include "balance/bounds/proving.hpp"
#include "balance/finish.hpp"
#include "balance/prices/pool.hpp"

namespace tonewise::balance {

/// A binder with more lines than this finds its first prices from samples of the tones, with the Perron bound's help.
inline constexpr int most_lines_priced_in_full = 20;

/// Spectrum balancing by prices: column generation, rounding, and the proof that the plan asks for. With an exact
/// proof this is OSB, and with none ISB. The pool may hold loadings from other goals on the same model.
Claim balance_by_prices(tone::Engine& engine, Pool& pool, PricedGoal const& goal, ProofPlan const& plan, Run& run);

}  // namespace tonewise::balance
