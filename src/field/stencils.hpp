#pragma once

// The two forms of the operator A = -div(permittivity grad), times the cells' volumes. Both sum weights times
// differences, which keeps single precision accurate. Held nodes stay at zero: their potentials are in the load.

#include "field/layout.hpp"

namespace tonewise::field {

/// Each neighbour's value less the node's own: below and above it along each axis.
template <class Real>
struct Rises {
  KOKKOS_FORCEINLINE_FUNCTION Rises(Layout const& layout, Run const& run, Real const* u, int m) {
    Real const* const near = u + run.other + m;
    centre = u[run.own + m];
    below[0] = near[-layout.plane()] - centre;
    above[0] = near[layout.plane()] - centre;
    below[1] = near[-layout.row] - centre;
    above[1] = near[layout.row] - centre;
    below[2] = near[run.parity - 1] - centre;
    above[2] = near[run.parity] - centre;
  }

  Real centre;
  Real below[3];
  Real above[3];
};

/// For a box without bodies, whose weights are products of one-dimensional tables.
template <class Real>
struct PlainStencil {
  enum Table { width, inverse_width, to_below, to_above, table_count };  ///< A held node's inverse width is 0.

  struct Row {
    KOKKOS_FORCEINLINE_FUNCTION Real inflow(Rises<Real> const& u, int m) const {
      return widths[m] *
                 (below[0] * u.below[0] + above[0] * u.above[0] + below[1] * u.below[1] + above[1] * u.above[1]) +
             area * (belows[m] * u.below[2] + aboves[m] * u.above[2]);
    }
    KOKKOS_FORCEINLINE_FUNCTION Real inverse_diagonal(int m) const { return inverse * inverse_widths[m]; }

    Real below[2], above[2], area, inverse;
    Real const *widths, *inverse_widths, *belows, *aboves;
  };

  KOKKOS_FORCEINLINE_FUNCTION Row row(Layout const& layout, Run const& run) const {
    auto const x = [&](Table table) { return tables[0][table * entries[0] + run.i]; };
    auto const y = [&](Table table) { return tables[1][table * entries[1] + run.j]; };
    auto const z = [&](Table table) { return tables[2] + table * entries[2] + run.parity * layout.row; };
    return {{x(to_below) * y(width), y(to_below) * x(width)},
            {x(to_above) * y(width), y(to_above) * x(width)},
            x(width) * y(width),
            x(inverse_width) * y(inverse_width) * inverse_stiffness,
            z(width),
            z(inverse_width),
            z(to_below),
            z(to_above)};
  }

  Real const* tables[3];  ///< Along the last axis, the even nodes come before the odd ones.
  Index entries[3];
  Real inverse_stiffness;  ///< The volume over the diagonal, which is the same at every node.
};

/// For a box with bodies: a weight for each edge, and each node's links summed as its leak.
template <class Real>
struct WeightedStencil {
  struct Row {
    KOKKOS_FORCEINLINE_FUNCTION Real inflow(Rises<Real> const& u, int m) const {
      return below[0][m] * u.below[0] + above[0][m] * u.above[0] + below[1][m] * u.below[1] + above[1][m] * u.above[1] +
             below[2][m] * u.below[2] + above[2][m] * u.above[2] - leak[m] * u.centre;
    }
    KOKKOS_FORCEINLINE_FUNCTION Real inverse_diagonal(int m) const {
      Real const diagonal = below[0][m] + above[0][m] + below[1][m] + above[1][m] + below[2][m] + above[2][m] + leak[m];
      return diagonal > 0 ? 1 / diagonal : 0;
    }

    Real const *below[3], *above[3], *leak;
  };

  KOKKOS_FORCEINLINE_FUNCTION Row row(Layout const& layout, Run const& run) const {
    return {{weights[0] + run.other - layout.plane(), weights[1] + run.other - layout.row,
             weights[2] + run.other + run.parity - 1},
            {weights[0] + run.own, weights[1] + run.own, weights[2] + run.own},
            leaks + run.own};
  }

  Real const* weights[3];
  Real const* leaks;
};

}  // namespace tonewise::field
