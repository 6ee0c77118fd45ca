#pragma once

#include <optional>

#include "balance/exchange.hpp"
#include "balance/pool.hpp"
#include "balance/proving.hpp"

namespace tonewise::balance {

/// What an algorithm hands to the final check.
struct Outcome {
  tone::Loadings tones;
  bool least_powers = true;    ///< False if the powers are the algorithm's own, and are to stand as they are.
  std::optional<Proof> proof;  ///< Of the objective.
  /// That the lines with a rate price cannot all reach more than `score` of their targets, which is less than 1.
  std::optional<Proof> conflict;
};

/// Spectrum balancing by prices: column generation, rounding, and the proof that the plan asks for. With an exact
/// proof this is OSB, and with none ISB. The pool may hold loadings from other goals on the same model.
Outcome balance_by_prices(tone::Engine& engine, Pool& pool, Goal const& goal, ProofPlan const& plan, Run& run);

}  // namespace tonewise::balance
