#pragma once

#include "balance/bounds/rounds.hpp"

namespace tonewise::balance {

/// Up to this many lines an exact sweep takes a moment, so nothing needs doing first in case it is cut short.
inline constexpr int most_lines_in_a_moment = 8;

/// Which per-tone bound is to be used, and how far it is to go.
struct ProofPlan {
  enum class Kind { none, bounded, exhaustive };

  Kind kind = Kind::none;
  Precision precision = Precision::double_precision;
  bool may_give_up = false;  ///< Whether it ends when the bound stops falling, and not only when it is exact.
};

/// Lowers the sweep's bounds as far as the plan, the aim and the clock allow.
Closure tighten_proof(tone::Engine& engine, ProofPlan const& plan, ProofAim const& aim, Run& run, tone::Sweep& sweep);

}  // namespace tonewise::balance
