#pragma once

#include "balance/finish.hpp"
#include "balance/priced_goal.hpp"
#include "tone/continuous/spectra.hpp"

namespace tonewise::balance {

/// Each line in turn loads greedily against the others' present crosstalk, and stops at its target if it has one.
/// While a target is missed, the lines without one all back off.
Claim iterative_water_filling(tone::Engine& engine, PricedGoal const& goal, Run& run);

/// DSB or SCALE on continuous rates, rounded down and refilled.
Claim balance_continuously(tone::Engine& engine, PricedGoal const& goal, tone::Spectra::Method method, Run& run);

Claim incremental_power_balancing(tone::Engine& engine, PricedGoal const& goal, Run& run);

Claim flat_spectra(tone::Model const& model);

/// The bits that these (tone, line) powers carry, on those powers.
Loadings loadings_carried(tone::Model const& model, std::vector<double> power_w);

}  // namespace tonewise::balance
