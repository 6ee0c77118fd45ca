#pragma once

// On one tone, proportional fairness is a concave problem in the logarithms of the powers and the SNRs. So multipliers
// on ln s_n <= ln p_n - ln I_n bound it, with each ln I_n replaced by its tangent at the stored powers.

#include "tonewise/problem.hpp"
#include "verify/claims.hpp"

namespace tonewise::verify {

/// Whether the claims' powers and rate prices prove their `bound`.
bool holds_fair_bound(Problem const& problem, Claims const& claims);

}  // namespace tonewise::verify
