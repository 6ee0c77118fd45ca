#pragma once

// The objectives for service tiers. Each asks again and again whether some targets can be met together, and its bound
// rests on the conflicts that it proves on the way. docs/tiers.md has the method.

#include "balance/solver.hpp"

namespace tonewise::balance {

/// A large binder is scouted on a likeness with about this many tones.
inline constexpr int scouted_tones = 128;

Solution serve_most(Solver& solver, Run& run);

Solution widen_margin(Problem const& problem, Run& run);

}  // namespace tonewise::balance
