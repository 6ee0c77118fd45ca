#pragma once

#include <optional>

#include "balance/priced_goal.hpp"
#include "balance/run.hpp"

namespace tonewise::balance {

/// A bound on the weighted sum for binders far too large to search. Less crosstalk never hurts, so it cuts the binder
/// into parts of up to `part_size` lines that hear nothing of each other, and adds up the parts' proofs. That is also
/// at least the whole binder's dual function at the parts' prices. `most_boxes` is for all the parts together.
std::optional<Proof> bound_by_parts(PricedGoal const& goal, int part_size, double most_boxes, Run& run);

}  // namespace tonewise::balance
