#include "field/cross_section.hpp"

#include <algorithm>
#include <cmath>

namespace tonewise::field {

Rim rim_of(CrossSection const& section) {
  if (section.shield) return {0, 0, section.shield->radius_m, 0};
  auto const middle = [&](double Wire::*place) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (Wire const& wire : section.wires) {
      low = std::min(low, wire.*place - wire.outer_radius_m);
      high = std::max(high, wire.*place + wire.outer_radius_m);
    }
    return (low + high) / 2;
  };
  Rim rim{middle(&Wire::x_m), middle(&Wire::y_m), 0, 0};
  double sources_m = 0;
  for (Wire const& wire : section.wires) {
    double const distance = std::hypot(wire.x_m - rim.x_m, wire.y_m - rim.y_m);
    rim.radius_m = std::max(rim.radius_m, 1.5 * (distance + wire.outer_radius_m));
    sources_m = std::max(sources_m, distance + wire.outer_radius_m / 2);
  }
  // Harmonic n changes a capacitance by about (sources / rim)^(2 n).
  constexpr double share_left_out = 1e-5;
  rim.harmonics = static_cast<int>(std::log(share_left_out) / (2 * std::log(sources_m / rim.radius_m)));
  return rim;
}

Box box_of(CrossSection const& section) {
  Rim const rim = rim_of(section);
  constexpr double margin = 1e-9;  // The rim stays inside the box whatever the rounding.
  double const half = rim.radius_m * (1 + margin);
  Box box{{Axis{section.grid, 2 * half}, Axis{}, Axis{section.grid, 2 * half}}, section.filler.permittivity};
  for (Wire const& wire : section.wires) {
    double const x = wire.x_m - rim.x_m + half;
    double const y = wire.y_m - rim.y_m + half;
    box.conductors.push_back({circle(x, y, wire.radius_m)});
    if (wire.outer_radius_m > wire.radius_m && wire.insulation.permittivity != box.permittivity) {
      box.dielectrics.push_back({circle(x, y, wire.outer_radius_m), wire.insulation.permittivity});
    }
  }
  box.conductors.push_back({circle(half, half, rim.radius_m, Shape::Kind::outside_round)});
  return box;
}

}  // namespace tonewise::field
