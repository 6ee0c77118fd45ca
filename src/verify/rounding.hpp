#pragma once

// Rounding directed outwards. The processor rounds to nearest, with a relative error of at most 1.1e-16, so a result is
// moved afterwards by more than all its roundings could have moved it.

#include <cmath>

namespace tonewise::verify {

/// No product of two doubles overflows or underflows in this.
using Wide = long double;

/// Covers a product, quotient or sum of like signs with up to 80 roundings.
inline constexpr double few_roundings = 1e-14;

/// Covers up to 800 roundings, and so three sums over the most lines that a problem can have.
inline constexpr double sum_over_lines = 1e-13;

/// Covers a sum over the most tones that a problem can have, twice.
inline constexpr double sum_over_tones = 4e-12;

template <class Real>
Real raised(Real value, double share) {
  return value * (value < 0 ? 1 - share : 1 + share);
}

template <class Real>
Real lowered(Real value, double share) {
  return value * (value < 0 ? 1 + share : 1 - share);
}

/// The lesser of a limit and one that may be NaN, which then limits nothing. `at_least` is its counterpart.
inline double at_most(double limit, double other) { return other < limit ? other : limit; }
inline double at_least(double limit, double other) { return other > limit ? other : limit; }

}  // namespace tonewise::verify
