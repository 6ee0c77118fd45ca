#include "field/sources.hpp"

#include <cmath>

namespace tonewise::field {
namespace {

/// One axis' factor of the potential at a node, and that factor's second derivative over itself.
struct Factor {
  double value;
  double curvature;
};

template <class MakeFactor>
KnownField separable(Box const& box, double amplitude, MakeFactor const& make) {
  std::array<std::vector<Factor>, 3> factors;
  for (int a = 0; a < 3; ++a) {
    for (int n = 0; n < box.axes[a].nodes; ++n) factors[a].push_back(make(a, box.axes[a].position(n)));
  }
  auto const values = [&](double plain, double curved) {
    return [factors, plain, curved](int i, std::vector<double>& plane) {
      Factor const& x = factors[0][i];
      auto value = plane.begin();
      for (Factor const& y : factors[1]) {
        for (Factor const& z : factors[2]) {
          *value++ = x.value * y.value * z.value * (plain + curved * (x.curvature + y.curvature + z.curvature));
        }
      }
    };
  };
  return {values(0, amplitude * box.permittivity), values(amplitude, 0)};
}

}  // namespace

KnownField cosine_field(Box const& box, Point const& half_waves, double amplitude) {
  return separable(box, amplitude, [&](int a, double x) {
    double const wavenumber = pi * half_waves[a] / box.axes[a].length;
    return Factor{std::cos(wavenumber * x), -wavenumber * wavenumber};
  });
}

KnownField gaussian_field(Box const& box, Point const& centre, Point const& sigma, double amplitude) {
  return separable(box, amplitude, [&](int a, double x) {
    double const offset = (x - centre[a]) / sigma[a];
    return Factor{std::exp(-offset * offset / 2), (offset * offset - 1) / (sigma[a] * sigma[a])};
  });
}

}  // namespace tonewise::field
