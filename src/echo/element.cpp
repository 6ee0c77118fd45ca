#include "echo/element.hpp"

#include <cmath>

namespace tonewise::echo {
namespace {

/// P_0(x) to P_degree(x).
std::vector<double> legendre(int degree, double x) {
  std::vector<double> p{1, x};
  for (int n = 1; n < degree; ++n) p.push_back(((2 * n + 1) * x * p[n] - n * p[n - 1]) / (n + 1));
  return p;
}

/// Newton's method on x P_p - P_(p-1), whose roots are the ends and the extrema of P_p, from Chebyshev's node.
double lobatto_node(int degree, int node) {
  double x = -std::cos(std::acos(-1) * node / degree);
  for (int step = 0; step < 10; ++step) {
    std::vector<double> const p = legendre(degree, x);
    x -= (x * p[degree] - p[degree - 1]) / ((degree + 1) * p[degree]);
  }
  return x;
}

}  // namespace

Element::Element(int degree) : derivative(degree + 1, std::vector<double>(degree + 1)), to_modes(degree + 1) {
  std::vector<std::vector<double>> values;
  for (int node = 0; node <= degree; ++node)
    values.push_back(legendre(degree, nodes.emplace_back(lobatto_node(degree, node))));
  // The Legendre polynomials are orthogonal under Lobatto's quadrature, so a coefficient is a weighted sum over the
  // nodes. The quadrature gives each its exact squared norm but the last, for which it gives 2 / degree.
  for (int n = 0; n <= degree; ++n) {
    double const squared_norm = 2.0 / (n < degree ? 2 * n + 1 : degree);
    for (auto const& at_node : values) {
      double const weight = 2 / (degree * (degree + 1) * at_node[degree] * at_node[degree]);
      to_modes[n].push_back(weight * at_node[n] / squared_norm);
    }
  }
  for (int row = 0; row <= degree; ++row) {
    for (int column = 0; column <= degree; ++column) {
      if (column == row) continue;
      derivative[row][column] = values[row][degree] / (values[column][degree] * (nodes[row] - nodes[column]));
      derivative[row][row] -= derivative[row][column];
    }
    for (int end = 0; end < 2; ++end) {
      double& sum = lift.at(end).emplace_back(0);
      for (int n = 0; n <= degree; ++n) sum += (n + 0.5) * values[row][n] * values[end * degree][n];
    }
  }
}

}  // namespace tonewise::echo
