#pragma once

#include <numeric>
#include <vector>

namespace tonewise {

/// A small matrix on the host, as its rows.
using Matrix = std::vector<std::vector<double>>;

Matrix zeros(std::size_t rows, std::size_t columns);

/// Of a square matrix, by elimination with row pivoting. A singular one gives values that are not finite.
Matrix inverse(Matrix matrix);

std::vector<double> times(Matrix const& matrix, std::vector<double> const& vector);

inline double dot(std::vector<double> const& a, std::vector<double> const& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace tonewise
