#pragma once

// Lines that drown each other cannot all gain at once, whatever their powers.
//
// Let W be the corner's couplings, and d > 0 the rises of some SNRs over it. With q = d I, I_n = q_n / d_n exceeds
// (W q)_n. Multiply that by y_n^2 / q_n and sum. The terms (n, m) and (m, n) together are at least twice their
// geometric mean, in which q cancels. So for any y, the sum of y_n^2 / d_n is at least that of sqrt(W_nm W_mn) y_n y_m.

#include "verify/shannon/corner.hpp"

namespace tonewise::verify {

/// Narrows the region to the SNRs with which the lines' rates could gain enough over the corner to pass the cut-off.
bool limit_by_pairs(Region& region, Corner const& corner, double cut_off);

}  // namespace tonewise::verify
