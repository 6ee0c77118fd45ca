#pragma once

#include <array>
#include <vector>

namespace tonewise::echo {

inline constexpr int most_degree = 8;

/// Polynomials of one degree on [-1, 1], by their values at the Lobatto nodes.
struct Element {
  explicit Element(int degree);

  std::vector<double> nodes;
  std::vector<std::vector<double>> derivative;  ///< Its rows take the nodes' values to the slopes there.
  std::vector<std::vector<double>> to_modes;    ///< Its rows take them to the Legendre polynomials' coefficients.
  std::array<std::vector<double>, 2> lift;      ///< The inverse mass matrix's columns for the left and the right end.
};

}  // namespace tonewise::echo
