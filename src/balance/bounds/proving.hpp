#pragma once

#include <optional>

#include "balance/goal.hpp"
#include "balance/run.hpp"

namespace tonewise::balance {

/// Up to here an exact sweep is quick, and a staged one would only add to it.
inline constexpr int most_lines_at_once = 20;

/// How far to go for a bound.
struct ProofPlan {
  enum class Kind { none, bounded, exhaustive };

  Kind kind = Kind::none;
  Precision precision = Precision::double_precision;
  double most_boxes = 0;  ///< For the bounded search over all tones; 0 for as many as an exact proof takes.
};

/// Tightens `sweep`, made at goal.prices(duals), as far as the plan and the clock allow, and leaves in `best` the
/// proof that it gives, if that is the tighter one. True if every tone's maximum is now exact.
bool tighten_proof(tone::Engine& engine, Goal const& goal, std::vector<double> const& duals, ProofPlan const& plan,
                   Run& run, tone::Sweep& sweep, std::optional<Proof>& best);

}  // namespace tonewise::balance
