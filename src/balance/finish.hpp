#pragma once

#include "balance/priced_goal.hpp"
#include "balance/run.hpp"
#include "certificate/final_check.hpp"

namespace tonewise::balance {

/// What an algorithm hands over at its end.
using certificate::Claim;

/// The one way from an algorithm's claim to a Solution. It gives the bits their least powers, except for static
/// spectra, whose powers are the answer, and for the tones that a stopped run has no time for. Then it has the result
/// checked, and adds what the run recorded.
Solution finish(tone::Engine& engine, Goal const& goal, Claim claim, Algorithm algorithm, Run& run);

}  // namespace tonewise::balance
