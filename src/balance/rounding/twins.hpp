#pragma once

#include "balance/goal.hpp"

namespace tonewise::balance {

/// Deals each tone's loadings out among identical lines so that their rates and powers match. Budgets are ignored.
void share_among_twins(Goal const& goal, Allocation& allocation);

/// Brings identical lines' rates closer by exchanges that keep every budget. No line falls below the poorest twin.
void even_out_twins(Goal const& goal, Allocation& allocation);

}  // namespace tonewise::balance
