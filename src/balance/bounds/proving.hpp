#pragma once

#include <optional>

#include "balance/priced_goal.hpp"
#include "balance/run.hpp"

namespace tonewise::balance {

/// Up to this many lines an exact sweep takes a moment, so nothing needs doing first in case it is cut short.
inline constexpr int most_lines_in_a_moment = 8;

/// Up to this many it takes seconds, and a search in rounds would only add to that.
inline constexpr int most_lines_at_once = 20;

/// Which per-tone bound is to be used, and how far it is to go.
struct ProofPlan {
  enum class Kind { none, bounded, exhaustive };

  Kind kind = Kind::none;
  Precision precision = Precision::double_precision;
  bool may_give_up = false;  ///< Whether it ends when the bound stops falling, and not only when it is exact.
};

/// Whether the proof is made in rounds from the start, and not by an exact search.
bool in_rounds(ProofPlan const& plan, int lines);

/// How far over its best loading a tone's bound may stay, in a proof that is to certify about this score.
double tone_allowance(PricedGoal const& goal, double score, double tolerance);

/// Leaves in `best` the proof that the sweep gives, if that is the tighter one. It was made at goal.prices(duals).
void record_proof(PricedGoal const& goal, std::vector<double> const& duals, tone::Sweep const& sweep, Run& run,
                  std::optional<Proof>& best);

/// Tightens `sweep`, made at goal.prices(duals), as far as the plan and the clock allow, and leaves in `best` the
/// proof that it gives, if that is the tighter one. True if every tone's maximum is now exact.
bool tighten_proof(tone::Engine& engine, PricedGoal const& goal, std::vector<double> const& duals,
                   ProofPlan const& plan, Run& run, tone::Sweep& sweep, std::optional<Proof>& best);

}  // namespace tonewise::balance
