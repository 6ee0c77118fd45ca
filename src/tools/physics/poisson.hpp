#pragma once

#include <optional>

#include "device/context.hpp"
#include "field/poisson.hpp"
#include "input/physics/box_file.hpp"

namespace tonewise::tools {

struct PoissonResult {
  field::Potential potential;           ///< Each rank holds only its own planes.
  std::optional<double> largest_error;  ///< There is one if the source was made from a known potential.
};

/// Solves Poisson's equation in a box, and throws if that does not converge. There is no result if it is cancelled.
/// Every rank must call it.
std::optional<PoissonResult> poisson(input::BoxFile const& file, device::Context const& context);

}  // namespace tonewise::tools
