#pragma once

// How a grid's values lie in memory, and the loop over them.

#include "exec/kokkos.hpp"
#include "field/hierarchy.hpp"

namespace tonewise::field {

using exec::Index;

/// The nodes of one colour in one row, or some of them: k = 2 m + parity, for m from `begin` to `end`.
struct Run {
  int i, j, parity;
  int begin, end;
  Index own;    ///< Where m = 0 is.
  Index other;  ///< Where it is for the row's other colour.
};

/// All red nodes come first, and then all black ones, so a half sweep streams through memory with unit stride. A node's
/// neighbours are at its own place in the other colour, give or take a plane, a row or one entry. Those past a wall are
/// finite values with a weight of zero.
struct Layout {
  Layout(int row_count, int row_nodes, Planes own)
      : rows(row_count), nodes(row_nodes), first(own.begin), planes(own.count()), row(row_nodes / 2 + 1) {}

  KOKKOS_FORCEINLINE_FUNCTION Index plane() const { return Index{rows} * row; }
  KOKKOS_FORCEINLINE_FUNCTION Index colour() const { return (planes + 2 * halo_planes) * plane(); }
  KOKKOS_FORCEINLINE_FUNCTION Index size() const { return 2 * colour(); }
  KOKKOS_FORCEINLINE_FUNCTION Index plane_start(int i, int of_colour) const {
    return of_colour * colour() + (i - first + halo_planes) * plane();
  }
  KOKKOS_FORCEINLINE_FUNCTION Index start(int i, int j, int parity) const {
    return plane_start(i, (i + j + parity) & 1) + Index{j} * row;
  }

  int rows;
  int nodes;  ///< In a row.
  int first;
  int planes;
  int row;  ///< Entries per row and colour. The last has no edge to a next node.
};

inline constexpr int both_colours = 2;

/// A CPU thread takes whole rows, and vectorises along them. A GPU thread takes one entry.
template <class Body>
struct OverRuns {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index item) const {
    each_run(item, [&](Run const& run) { body(run); });
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each_run(Index item, Visit const& visit) const {
    Index const row = exec::on_host ? item : item / layout.row;
    int const begin = exec::on_host ? 0 : static_cast<int>(item % layout.row);
    int const i = first_plane + static_cast<int>(row / layout.rows);
    int const j = static_cast<int>(row % layout.rows);
    for (int parity = 0; parity < 2; ++parity) {
      int const count = (layout.nodes + 1 - parity) / 2;
      if (begin >= count || (colour != both_colours && ((i + j + parity) & 1) != colour)) continue;
      visit(Run{i, j, parity, begin, exec::on_host ? count : begin + 1, layout.start(i, j, parity),
                layout.start(i, j, 1 - parity)});
    }
  }

  Layout layout;
  int first_plane;
  int colour;
  Body body;
};

template <class Body>
struct SumOverRuns {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index item, double& sum) const {
    runs.each_run(item, [&](Run const& run) { sum += runs.body(run); });
  }

  OverRuns<Body> runs;
};

inline exec::EvenRange runs_of(Layout const& layout, int planes) {
  return {0, planes * (exec::on_host ? layout.rows : layout.plane())};
}

template <class Body>
void for_planes(char const* label, Layout const& layout, Planes planes, Body const& body) {
  Kokkos::parallel_for(label, runs_of(layout, planes.count()),
                       OverRuns<Body>{layout, planes.begin, both_colours, body});
}

template <class Body>
void for_nodes(char const* label, Layout const& layout, Body const& body, int colour = both_colours) {
  Kokkos::parallel_for(label, runs_of(layout, layout.planes), OverRuns<Body>{layout, layout.first, colour, body});
}

/// Of what `body` returns, on this rank.
template <class Body>
double sum_nodes(char const* label, Layout const& layout, Body const& body) {
  double sum = 0;
  Kokkos::parallel_reduce(label, runs_of(layout, layout.planes),
                          SumOverRuns<Body>{{layout, layout.first, both_colours, body}}, sum);
  return sum;
}

}  // namespace tonewise::field
