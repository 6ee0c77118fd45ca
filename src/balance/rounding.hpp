#pragma once

#include <optional>

#include "balance/exchange.hpp"
#include "balance/pricing.hpp"

namespace tonewise::balance {

/// Turns the latest mix into whole loadings within every cap and budget, and leaves them in `best` if they beat it.
/// Each step up in `effort` looks further and takes about three times as long. It stops once it scores `enough`.
void round_mix(tone::Engine& engine, Pool const& pool, Goal const& goal, Pricing const& pricing, int effort,
               double enough, std::optional<Answer>& best);

}  // namespace tonewise::balance
