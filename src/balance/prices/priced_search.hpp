#pragma once

#include "balance/bounds/proving.hpp"
#include "balance/outcome.hpp"
#include "balance/prices/pool.hpp"

namespace tonewise::balance {

/// Spectrum balancing by prices: column generation, rounding, and the proof that the plan asks for. With an exact
/// proof this is OSB, and with none ISB. The pool may hold loadings from other goals on the same model.
Outcome balance_by_prices(tone::Engine& engine, Pool& pool, Goal const& goal, ProofPlan const& plan, Run& run);

}  // namespace tonewise::balance
