#include "field/box.hpp"

#include <algorithm>
#include <cmath>

namespace tonewise::field {
namespace {

/// A little more than the shape's own, so that a face on a plane of nodes holds them whatever the rounding.
double reach(Shape const& shape, int axis) {
  constexpr double rounding = 1e-12;
  constexpr double least_reach = 1e-100;  // Even a flat shape at the origin has some.
  return shape.half[axis] + rounding * (shape.half[axis] + std::abs(shape.centre[axis])) + least_reach;
}

/// 1 at the centre, 0 on the surface and negative outside, leaving out one axis if it is given.
double depth(Shape const& shape, Point const& point, int left_out = -1) {
  double distance = 0;
  for (int axis = 0; axis < 3; ++axis) {
    double const offset = axis == left_out ? 0 : (point[axis] - shape.centre[axis]) / reach(shape, axis);
    distance = shape.kind == Shape::Kind::brick ? std::max(distance, offset * offset) : distance + offset * offset;
  }
  return 1 - distance;
}

}  // namespace

Shape circle(double x, double y, double radius, Shape::Kind kind) {
  return {kind, {x, 0, y}, {radius, HUGE_VAL, radius}};
}

double Box::potential_of(int holder) const {
  int const wall = holder - wall_holder(0, 0);
  return wall < 0 ? conductors[holder].potential : axes[wall / 2].wall_potential[wall % 2].value_or(0);
}

std::optional<Chord> chord(Shape const& shape, int axis, Point const& through) {
  double const inside = depth(shape, through, axis);
  if (!(inside > 0)) return {};
  double const half = reach(shape, axis) * (shape.kind == Shape::Kind::brick ? 1 : std::sqrt(inside));
  return Chord{shape.centre[axis] - half, shape.centre[axis] + half};
}

bool contains(Shape const& shape, Point const& point) {
  return (depth(shape, point) > 0) != (shape.kind == Shape::Kind::outside_round);
}

Point nearest_node(Axes const& axes, Point const& point) {
  Point nearest{};
  for (int a = 0; a < 3; ++a) {
    double const node = std::clamp(std::round(point[a] / axes[a].spacing()), 0.0, axes[a].nodes - 1.0);
    nearest[a] = axes[a].position(static_cast<int>(node));
  }
  return nearest;
}

bool meets_grid(Shape const& shape, Axes const& axes) {
  if (shape.kind == Shape::Kind::outside_round) {
    Point corner{};
    for (int a = 0; a < 3; ++a) corner[a] = shape.centre[a] < axes[a].length / 2 ? axes[a].length : 0;
    return contains(shape, nearest_node(axes, corner));
  }
  Point const nearest = nearest_node(axes, shape.centre);
  for (int a = 0; a < 3; ++a) {
    auto const inside = chord(shape, a, nearest);
    if (axes[a].nodes > 1 && inside && inside->end >= 0 && inside->begin <= axes[a].length) return true;
  }
  return contains(shape, nearest);
}

}  // namespace tonewise::field
