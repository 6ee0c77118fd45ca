#pragma once

// The bounds of most-served and max-margin rest on conflicts among the targets. Each is checked as the proof of an
// infeasible result is.

#include "verify/bound.hpp"

namespace tonewise::verify {

/// Checks every conflict by its part of `proof`, and that the bound follows from them. For max-margin it widens the
/// problem's gaps by the bound, which is why it takes a copy.
Finding check_conflicts(Problem problem, Claims const& claims, std::string_view proof, Effort const& effort);

}  // namespace tonewise::verify
