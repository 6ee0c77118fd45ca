#include "tools/physics/poisson.hpp"

#include "field/hierarchy.hpp"
#include "tools/physics/field_progress.hpp"

namespace tonewise::tools {

std::optional<PoissonResult> poisson(input::BoxFile const& file, device::Context const& context) {
  device::Ranks const& ranks = context.ranks;
  if (ranks.size > 1 && !field::finest_grid(file.box, ranks).shared) {
    context.warn("x has fewer than two nodes for each rank, so each solves the whole box");
  }
  PoissonResult result;
  result.potential = field::solve_poisson(file.box, file.source, watched(file.settings, context), ranks);
  if (result.potential.convergence.outcome == field::Convergence::Outcome::cancelled) return std::nullopt;
  field::require_converged(result.potential.convergence, file.settings);
  if (file.exact) result.largest_error = field::largest_error(file.box, result.potential, file.exact, ranks);
  return result;
}

}  // namespace tonewise::tools
