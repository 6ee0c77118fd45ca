#pragma once

#include "balance/outcome.hpp"
#include "balance/run.hpp"

namespace tonewise::balance {

/// The one way from an algorithm's outcome to a Solution. It fixes the powers, checks every constraint again from
/// the problem's own gains and those powers alone, and only then gives a status. A failed check throws.
Solution final_check(tone::Engine& engine, Goal const& goal, Outcome outcome, Algorithm algorithm, Run const& run);

}  // namespace tonewise::balance
