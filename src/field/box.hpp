#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace tonewise::field {

inline constexpr double pi = 3.14159265358979323846;

using Point = std::array<double, 3>;

/// Evenly spaced nodes from 0 to `length`, with one on each wall. A single node stands for the whole length.
struct Axis {
  int nodes = 1;
  double length = 1;
  std::array<std::optional<double>, 2> wall_potential{};  ///< None for a mirror.

  double spacing() const { return nodes > 1 ? length / (nodes - 1) : length; }
  double position(int node) const { return nodes > 1 ? node * spacing() : length / 2; }
  /// Of the cell around a node.
  double width(int node) const { return nodes > 1 && (node == 0 || node == nodes - 1) ? spacing() / 2 : spacing(); }
  /// The wall that holds this node at its potential: 0, 1, or -1 for neither.
  int holding_wall(int node) const {
    return node == 0 && wall_potential[0] ? 0 : (node == nodes - 1 && wall_potential[1] ? 1 : -1);
  }
  bool mirrored() const { return !wall_potential[0] && !wall_potential[1]; }
};

/// The last axis is the fastest in memory, and ranks share out the first. In 2-D the middle one has a single node.
using Axes = std::array<Axis, 3>;

/// An ellipsoid or a brick, which is endless along any axis where its half-size is infinite.
struct Shape {
  enum class Kind { round, brick, outside_round };

  Kind kind;
  Point centre;
  Point half;
};

/// A circle of a 2-D box.
Shape circle(double x, double y, double radius, Shape::Kind kind = Shape::Kind::round);

struct Conductor {
  Shape shape;
  double potential = 0;
};

struct Dielectric {
  Shape shape;
  double permittivity = 1;
};

/// Where div(permittivity grad u) = f is solved. Of bodies that overlap, the later one counts.
struct Box {
  Axes axes;
  double permittivity = 1;
  std::vector<Conductor> conductors{};
  std::vector<Dielectric> dielectrics{};

  bool is_empty() const { return conductors.empty() && dielectrics.empty(); }
  /// Whether nothing fixes the potential's level.
  bool floats() const { return conductors.empty() && axes[0].mirrored() && axes[1].mirrored() && axes[2].mirrored(); }
  std::int64_t plane_nodes() const { return std::int64_t{axes[1].nodes} * axes[2].nodes; }

  /// Whatever holds a potential has a number: the conductors first, and then the six walls.
  int wall_holder(int axis, int side) const { return static_cast<int>(conductors.size()) + 2 * axis + side; }
  double potential_of(int holder) const;
};

/// A range of nodes along the first axis.
struct Planes {
  int begin = 0;
  int end = 0;

  int count() const { return end - begin; }
};

/// Where a line along an axis is inside an ellipsoid or a brick.
struct Chord {
  double begin;
  double end;
};

/// For `outside_round`, the chord of the hollow.
std::optional<Chord> chord(Shape const& shape, int axis, Point const& through);
bool contains(Shape const& shape, Point const& point);

Point nearest_node(Axes const& axes, Point const& point);

/// Whether any edge of the grid touches it. If none does, the grid cannot see it.
bool meets_grid(Shape const& shape, Axes const& axes);

}  // namespace tonewise::field
