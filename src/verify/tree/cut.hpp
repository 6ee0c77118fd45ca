#pragma once

// The Perron cut: with t = p / (G p + E p), every loading has sum of h^2 t <= |x|^2, for any x and h = max(0, L x).

#include <vector>

#include "verify/envelope.hpp"

namespace tonewise::verify {

class Cut {
 public:
  explicit Cut(Tone const& tone);

  /// Finds L for this E. Returns false if K + diag(E) is not clearly positive definite.
  bool factor(std::vector<double> const& diagonal);

  /// Sets h for the latest factor. The cut holds for it exactly, in spite of its rounding.
  void find_h(std::vector<double> const& x, std::vector<double>& h) const;

 private:
  Matrix mean_;   ///< K
  Matrix upper_;  ///< L's transpose.
  std::vector<double> column_, sums_;
};

}  // namespace tonewise::verify
