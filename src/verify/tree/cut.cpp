#include "verify/tree/cut.hpp"

#include <algorithm>
#include <cmath>

namespace tonewise::verify {
namespace {

/// K is cut off at this. The cut holds for any K up to the geometric mean.
constexpr double most_mean = 1e6;

/// E is lowered by this share before the matrix is factored, which covers all the rounding here.
///
/// Let g be 260 roundings, or 2.9e-14. The computed L has |L L^T - M| <= g |L| |L|^T, where M is the matrix that was
/// factored, by the standard backward error of Cholesky's method. The computed L x is exactly L' x for an L' within
/// g |L| of L. Row n of L is about sqrt(E_n) long, so with the rounding of K each entry of L' L'^T is within
/// 4 g sqrt(E_n E_m) of M's exact one. By Cauchy and Schwarz the quadratic forms then differ by at most
/// 256 * 4 g = 3e-11 of the sum of E phi^2. So K + diag(E) - L' L'^T is positive semidefinite, as the cut needs.
constexpr double diagonal_margin = 1e-10;

}  // namespace

Cut::Cut(Tone const& tone) : mean_(tone.size()), upper_(tone.size()), column_(tone.size()) {
  for (int n = 0; n < tone.size(); ++n) {
    for (int m = 0; m < tone.size(); ++m) {
      mean_[n][m] = std::min(std::sqrt(tone.crosstalk[n][m] * tone.crosstalk[m][n]), most_mean);
    }
  }
}

bool Cut::factor(std::vector<double> const& diagonal) {
  int const size = mean_.size();
  for (int n = 0; n < size; ++n) {
    for (int k = 0; k < n; ++k) column_[k] = upper_[k][n];
    upper_.sum_rows(column_, sums_, n, n);
    double const pivot = diagonal[n] * (1 - diagonal_margin) - sums_[n];
    if (!(pivot > 0 && pivot < HUGE_VAL)) return false;
    double* const row = upper_[n];
    row[n] = std::sqrt(pivot);
    double const inverse = 1 / row[n];
    for (int m = n + 1; m < size; ++m) row[m] = (mean_[n][m] - sums_[m]) * inverse;
  }
  return true;
}

void Cut::find_h(std::vector<double> const& x, std::vector<double>& h) const {
  upper_.sum_rows(x, h);
  for (double& entry : h) entry = std::max(entry, 0.0);
}

}  // namespace tonewise::verify
