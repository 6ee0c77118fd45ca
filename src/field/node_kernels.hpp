#pragma once

// What the solvers do to a run of nodes. Those that return a number are summed over the grid.

#include "exec/pack.hpp"
#include "field/stencils.hpp"

namespace tonewise::field {

/// A pass of its own over a run that is still in the cache, because compilers sum poorly within the stencils' loops.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION double dot_along(Run const& run, Real const* a, Real const* b) {
  using Lanes = exec::Lanes<Real>;
  constexpr int lanes = exec::pack_lanes<Real>;
  typename Lanes::Values sums{};
  Index n = run.own + run.begin;
  for (; n + lanes <= run.own + run.end; n += lanes) sums += Lanes::read(a[n]) * Lanes::read(b[n]);
  Real sum = 0;
  for (int lane = 0; lane < lanes; ++lane) sum += Lanes::lane(sums, lane);
  for (; n < run.own + run.end; ++n) sum += a[n] * b[n];
  return sum;
}

/// Starts on the streams that come from memory, two rows early. A stencil's loop is so long that a CPU would otherwise
/// have too few of their loads in flight.
template <class Row, class... Real>
KOKKOS_FORCEINLINE_FUNCTION void fetch_ahead(Layout const& layout, Row const& row, Real const*... streams) {
  auto const fetch = [&](auto const* stream) {
    exec::prefetch(stream + 2 * layout.row, layout.row < 256 ? layout.row : 256);
  };
  (fetch(streams), ...);
  row.each_stream(fetch);
}

template <class Real, class Stencil>
struct Relax {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Run const& run) const {
    auto const row = stencil.row(layout, run);
    fetch_ahead(layout, row, u + run.own, u + run.other + layout.plane(), load + run.own);
    TONEWISE_SIMD
    for (int m = run.begin; m < run.end; ++m) {
      Rises<Real> const rises(layout, run, u, m);
      Real const step = omega * row.inverse_diagonal(m);
      Real const relaxed = rises.centre + step * (load[run.own + m] + row.inflow(rises, m));
      u[run.own + m] = step > 0 ? relaxed : 0;
    }
  }

  Layout layout;
  Stencil stencil;
  Real* u;
  Real const* load;
  Real omega;
};

/// What u = 0 becomes when its red nodes are relaxed.
template <class Real, class Stencil>
struct RelaxFromZero {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Run const& run) const {
    auto const row = stencil.row(layout, run);
    if (((run.i + run.j + run.parity) & 1) != 0) {
      for (int m = run.begin; m < run.end; ++m) u[run.own + m] = 0;
      return;
    }
    TONEWISE_SIMD
    for (int m = run.begin; m < run.end; ++m) u[run.own + m] = omega * row.inverse_diagonal(m) * load[run.own + m];
  }

  Layout layout;
  Stencil stencil;
  Real* u;
  Real const* load;
  Real omega;
};

/// Returns its square.
template <class Real, class Stencil>
struct FindResidual {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Run const& run) const {
    auto const row = stencil.row(layout, run);
    fetch_ahead(layout, row, u + run.own + layout.plane(), load + run.own, residual + run.own);
    TONEWISE_SIMD
    for (int m = run.begin; m < run.end; ++m) {
      Real const left = load[run.own + m] + row.inflow(Rises<Real>(layout, run, u, m), m);
      residual[run.own + m] = row.inverse_diagonal(m) > 0 ? left : 0;
    }
    return dot_along(run, residual, residual);
  }

  Layout layout;
  Stencil stencil;
  Real const* u;
  Real const* load;
  Real* residual;
};

/// Returns u A u.
template <class Real, class Stencil>
struct ApplyOperator {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Run const& run) const {
    auto const row = stencil.row(layout, run);
    fetch_ahead(layout, row, u + run.own + layout.plane(), product + run.own);
    TONEWISE_SIMD
    for (int m = run.begin; m < run.end; ++m) {
      Real const outflow = -row.inflow(Rises<Real>(layout, run, u, m), m);
      product[run.own + m] = row.inverse_diagonal(m) > 0 ? outflow : 0;
    }
    return dot_along(run, product, u);
  }

  Layout layout;
  Stencil stencil;
  Real const* u;
  Real* product;
};

/// Returns the square of the diagonal times u: rounding u moves the residual by this much times the precision.
template <class Real, class Stencil>
struct WeighByDiagonal {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Run const& run) const {
    auto const row = stencil.row(layout, run);
    double sum = 0;
    for (int m = run.begin; m < run.end; ++m) {
      double const inverse = row.inverse_diagonal(m);
      double const value = inverse > 0 ? u[run.own + m] / inverse : 0;
      sum += value * value;
    }
    return sum;
  }

  Layout layout;
  Stencil stencil;
  Real const* u;
};

template <class Real>
struct Multiply {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Run const& run) const { return dot_along(run, a, b); }

  Real const* a;
  Real const* b;
};

/// direction = fresh + beta direction.
template <class Real>
struct TurnDirection {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Run const& run) const {
    TONEWISE_SIMD
    for (Index n = run.own + run.begin; n < run.own + run.end; ++n) direction[n] = fresh[n] + beta * direction[n];
  }

  Real* direction;
  Real const* fresh;
  Real beta;
};

/// Returns the square of the new residual.
template <class Real>
struct StepAlong {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Run const& run) const {
    TONEWISE_SIMD
    for (Index n = run.own + run.begin; n < run.own + run.end; ++n) {
      u[n] += alpha * direction[n];
      residual[n] -= alpha * product[n];
    }
    return dot_along(run, residual, residual);
  }

  Real* u;
  Real* residual;
  Real const* direction;
  Real const* product;
  Real alpha;
};

/// Restricts or interpolates across the first two axes, between grids whose rows are equally long.
/// The second has `Count` taps each, of which those that are not needed have a weight of zero.
template <class Real, int Count>
struct MixRows {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Run const& run) const {
    Taps const& x = taps[0][run.i];
    Taps const& y = taps[1][run.j];
    Real* const sum = to + run.own;
    if (add) exec::prefetch(sum + 2 * (run.end + 1), run.end < 256 ? run.end : 256);
    for (int a = 0; a < x.count; ++a) {
      Real const* rows[Count];
      Real weights[Count];
      for (int b = 0; b < Count; ++b) {
        rows[b] = from + from_layout.start(x.first + a, y.first + (b < y.count ? b : 0), run.parity);
        weights[b] = static_cast<Real>(x.weight[a] * y.weight[b]);
      }
      Real const keep = add || a > 0 ? 1 : 0;
      TONEWISE_SIMD
      for (int m = run.begin; m < run.end; ++m) {
        Real value = keep * sum[m] + weights[0] * rows[0][m] + weights[1] * rows[1][m];
        if constexpr (Count > 2) value += weights[2] * rows[2][m] + weights[3] * rows[3][m];
        sum[m] = value;
      }
    }
  }

  Layout from_layout;
  Real const* from;
  Real* to;
  Taps const* taps[2];
  bool add;
};

/// The same along the rows.
template <class Real, int Count>
struct MixAlongRows {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Run const& run) const {
    Index const halves[2] = {from_layout.start(run.i, run.j, 0), from_layout.start(run.i, run.j, 1)};
    for (int m = run.begin; m < run.end; ++m) {
      Taps const& z = taps[2 * m + run.parity];
      double sum = 0;
      for (int tap = 0; tap < Count; ++tap)
        sum += z.weight[tap] * from[halves[(z.first + tap) & 1] + (z.first + tap) / 2];
      to[run.own + m] = static_cast<Real>(sum);
    }
  }

  Layout from_layout;
  Real const* from;
  Real* to;
  Taps const* taps;
};

}  // namespace tonewise::field
