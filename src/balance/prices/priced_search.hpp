#pragma once

#include "balance/bounds/proving.hpp"
#include "balance/finish.hpp"
#include "balance/prices/pool.hpp"

namespace tonewise::balance {

/// Spectrum balancing by prices: column generation, rounding, and the proof that the plan asks for. With an exact
/// proof this is OSB, and with none ISB. The pool may hold loadings from other goals on the same model.
Claim balance_by_prices(tone::Engine& engine, Pool& pool, PricedGoal const& goal, ProofPlan const& plan, Run& run);

}  // namespace tonewise::balance
