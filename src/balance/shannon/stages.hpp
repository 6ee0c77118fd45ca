#pragma once

#include <functional>

#include "balance/bounds/proving.hpp"
#include "tone/shannon/searches.hpp"

namespace tonewise::balance {

struct ShannonAim {
  /// How far over its best loading each tone's bound may stay. It is asked before each stage.
  std::function<double()> allowance;
  std::function<bool()> reached;  ///< Looks at the sweep after each stage, and returns whether that ends the search.
};

/// Lowers the sweep's bounds in stages of falling allowance, since a depth-first search that is stopped part-way has
/// proved little. Returns whether it came to its aim, or closed every tone to the allowance.
bool prove_in_stages(tone::Engine& engine, ProofPlan const& plan, ShannonAim const& aim, Run& run,
                     tone::ShannonSweep& sweep);

}  // namespace tonewise::balance
