#pragma once

#include <array>
#include <vector>

#include "support/dense.hpp"

namespace tonewise::echo {

inline constexpr int most_degree = 8;

/// Polynomials of one degree on [-1, 1], by their values at the Lobatto nodes.
struct Element {
  explicit Element(int degree);

  std::vector<double> nodes;
  Matrix derivative;
  Matrix to_modes;                          ///< The coefficients of the Legendre polynomials.
  std::array<std::vector<double>, 2> lift;  ///< The inverse mass matrix's columns for the left and the right end.
};

}  // namespace tonewise::echo
