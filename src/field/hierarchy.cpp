#include "field/hierarchy.hpp"

#include <algorithm>
#include <cmath>

namespace tonewise::field {
namespace {

/// Between mirrors an axis shrinks to one node, so that a thin box becomes a flat one.
int halved(Axis const& axis) {
  if (axis.nodes > 3) return axis.nodes / 2 + 1;
  return axis.mirrored() ? std::max(axis.nodes - 1, 1) : axis.nodes;
}

/// False if no axis can be halved.
bool coarsen(Axes& axes) {
  double least = HUGE_VAL;
  for (Axis const& axis : axes) least = halved(axis) < axis.nodes ? std::min(least, axis.spacing()) : least;
  for (Axis& axis : axes) axis.nodes = axis.spacing() < 1.5 * least ? halved(axis) : axis.nodes;
  return std::isfinite(least);
}

/// A conductor that falls between the lines of a coarse grid holds the nearest node instead.
Box seen_on(Axes const& axes, Box box) {
  box.axes = axes;
  for (Conductor& conductor : box.conductors) {
    Shape& shape = conductor.shape;
    if (shape.kind == Shape::Kind::outside_round || meets_grid(shape, axes)) continue;
    shape.centre = nearest_node(axes, shape.centre);
  }
  return box;
}

/// The first plane of each rank's share, and then the number of planes.
std::vector<int> even_shares(int planes, device::Ranks const& ranks) {
  std::vector<int> begins;
  for (int rank = 0; rank <= ranks.size; ++rank) begins.push_back(ranks.share_begins(planes, rank));
  return begins;
}

/// The ranks share a grid if they share the finer one, and each of them gets enough planes to fill a halo.
Grid cut_among_ranks(Box const& box, std::vector<int> const& begins, device::Ranks const& ranks, bool finer_shared) {
  Planes const whole{0, box.axes[0].nodes};
  Planes const under = finer_shared ? Planes{begins[ranks.rank], begins[ranks.rank + 1]} : whole;
  bool shared = finer_shared;
  for (int rank = 0; rank < ranks.size; ++rank) shared = shared && begins[rank + 1] - begins[rank] >= halo_planes;
  return {box, shared, shared ? under : whole, under};
}

}  // namespace

Grid finest_grid(Box const& box, device::Ranks const& ranks) {
  return cut_among_ranks(seen_on(box.axes, box), even_shares(box.axes[0].nodes, ranks), ranks, ranks.size > 1);
}

std::vector<Grid> hierarchy(Box const& box, device::Ranks const& ranks) {
  std::vector<Grid> grids{finest_grid(box, ranks)};
  std::vector<int> begins = even_shares(box.axes[0].nodes, ranks);
  for (Axes axes = box.axes; coarsen(axes);) {
    int const fine_planes = grids.back().box.axes[0].nodes;
    // A coarse plane goes to the rank that has the fine plane at or below it.
    std::int64_t const gaps = std::max(fine_planes - 1, 1);
    for (int& begin : begins) {
      begin = begin == fine_planes ? axes[0].nodes : (std::int64_t{begin} * (axes[0].nodes - 1) + gaps - 1) / gaps;
    }
    grids.push_back(cut_among_ranks(seen_on(axes, box), begins, ranks, grids.back().shared));
  }
  return grids;
}

std::vector<Taps> interpolation(int fine_nodes, int coarse_nodes) {
  std::vector<Taps> all;
  std::int64_t const gaps = std::max(fine_nodes - 1, 1);
  for (std::int64_t node = 0; node < fine_nodes; ++node) {
    std::int64_t const scaled = node * (coarse_nodes - 1);
    double const past = static_cast<double>(scaled % gaps) / static_cast<double>(gaps);
    all.push_back({static_cast<int>(scaled / gaps), past > 0 ? 2 : 1, {1 - past, past}});
  }
  return all;
}

std::vector<Taps> restriction(int fine_nodes, int coarse_nodes) {
  std::vector<Taps> all(coarse_nodes);
  int node = 0;
  for (Taps const& from : interpolation(fine_nodes, coarse_nodes)) {
    for (int tap = 0; tap < from.count; ++tap) {
      Taps& to = all[from.first + tap];
      if (to.count == 0) to.first = node;
      to.weight[to.count++] = from.weight[tap];
    }
    ++node;
  }
  return all;
}

double best_omega(Box const& box) {
  // Jacobi's iteration shrinks the slowest mode by 1 - lowest / diagonal.
  double diagonal = 0;
  double lowest = 0;
  double lowest_between_mirrors = HUGE_VAL;
  for (Axis const& axis : box.axes) {
    if (axis.nodes == 1) continue;
    double const stiffness = 1 / (axis.spacing() * axis.spacing());
    bool const alike = axis.wall_potential[0].has_value() == axis.wall_potential[1].has_value();
    double const eigenvalue = stiffness * (1 - std::cos((alike ? pi : pi / 2) / (axis.nodes - 1)));
    diagonal += stiffness;
    lowest += axis.mirrored() ? 0 : eigenvalue;
    lowest_between_mirrors = std::min(lowest_between_mirrors, eigenvalue);
  }
  double const jacobi = 1 - (lowest > 0 ? lowest : lowest_between_mirrors) / diagonal;
  return 2 / (1 + std::sqrt(1 - jacobi * jacobi));
}

}  // namespace tonewise::field
