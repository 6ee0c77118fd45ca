#pragma once

// Weak duality, which turns a claimed bound into a limit on the sum of the tones' maxima.

#include <vector>

#include "tonewise/problem.hpp"
#include "verify/claims.hpp"

namespace tonewise::verify {

/// The prices in a tone's Lagrangian, in units of the dearest bit. They are rounded so as to raise it.
struct TonePrices {
  std::vector<double> per_bit;
  std::vector<double> per_watt;
};

struct Dual {
  TonePrices prices;
  double most_sum;  ///< The claim holds if the tones' maxima sum to no more than this.
};

/// For the claims' `target_share_bound` if they have one, and else for their `bound`.
Dual dual_of(Problem const& problem, Claims const& claims);

}  // namespace tonewise::verify
