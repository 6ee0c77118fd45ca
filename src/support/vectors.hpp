#pragma once

#include <numeric>
#include <vector>

namespace tonewise {

/// The inner product, summed in order, so that it rounds alike on every processor.
inline double inner_product(std::vector<double> const& a, std::vector<double> const& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace tonewise
