#pragma once

// The grids of a multigrid cycle, and which planes of them a rank holds.

#include <array>
#include <vector>

#include "device/ranks.hpp"
#include "field/box.hpp"

namespace tonewise::field {

/// Planes kept on each side of a rank's own. Restriction between grids that do not nest reaches this far.
inline constexpr int halo_planes = 2;

struct Grid {
  Box box;
  bool shared;   ///< Whether the ranks cut it between them. Else each has all of it.
  Planes own;    ///< What this rank stores and relaxes.
  Planes under;  ///< The planes that lie under this rank's part of the finer grid.
};

/// The box's own grid.
Grid finest_grid(Box const& box, device::Ranks const& ranks);

/// From the box's own grid down to a few nodes. Only the axes with the least spacing are halved, since a point
/// smoother smooths along those alone. An even node count halves to a grid that does not nest.
std::vector<Grid> hierarchy(Box const& box, device::Ranks const& ranks);

/// The weights of up to four neighbouring nodes of another grid.
struct Taps {
  int first = 0;
  int count = 0;
  double weight[4] = {};
};

/// Linear interpolation, for each fine node.
std::vector<Taps> interpolation(int fine_nodes, int coarse_nodes);

/// Its transpose, for each coarse node.
std::vector<Taps> restriction(int fine_nodes, int coarse_nodes);

/// The best over-relaxation for a box without bodies.
double best_omega(Box const& box);

}  // namespace tonewise::field
