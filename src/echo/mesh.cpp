#include "echo/mesh.hpp"

namespace tonewise::echo {

double storage_at(Span const& span, Ladders const& ladders, Equation equation, double place) {
  double const near = ladders.of[span.near_cable].of.at(equation).storage;
  double const far = ladders.of[span.far_cable].of.at(equation).storage;
  return near == far ? near : near * std::pow(far / near, span.from + (span.to - span.from) * (place + 1) / 2);
}

Mesh::Mesh(Loop const& loop, Plan const& plan, Ladders const& ladders) {
  auto const keep = [&](Resistance const& resistance, auto& user) {
    user.first_knot = static_cast<int>(knots.size());
    user.knots = static_cast<int>(resistance.size());
    knots.insert(knots.end(), resistance.begin(), resistance.end());
  };
  auto const resistor = [&](Resistance const& resistance, int side) {
    Port port{Port::resistor, side};
    keep(resistance, port);
    return port;
  };
  auto const close = [&](Joint joint, std::vector<Port> const& its_ports) {
    joint.first_port = static_cast<int>(ports.size());
    joint.ports = static_cast<int>(its_ports.size());
    ports.insert(ports.end(), its_ports.begin(), its_ports.end());
    joints.push_back(joint);
  };

  Joint joint;
  std::vector<Port> open{{Port::source, 0, 0, 1 / loop.source_ohm}};
  auto const side = [&] { return joint.knots > 0 ? 1 : 0; };
  for (std::size_t n = 0; n < loop.parts.size(); ++n) {
    Part const& part = loop.parts[n];
    if (part.kind == Part::Kind::shunt_fault) open.push_back(resistor(part.resistance, side()));
    if (part.kind == Part::Kind::series_fault) keep(part.resistance, joint);
    if (part.kind != Part::Kind::cable) continue;
    auto const first = static_cast<int>(spans.size());
    double const count = plan.elements[n];
    for (int e = 0; e < count; ++e) {
      spans.push_back({part.segment.cable, part.far_cable, e / count, (e + 1) / count, part.segment.length_m / count});
    }
    open.push_back({Port::left_end, side(), first, 1 / impedance_at(spans[first], ladders, -1)});
    Port const far_end{Port::right_end, 0, static_cast<int>(spans.size()) - 1,
                       1 / impedance_at(spans.back(), ladders, 1)};
    if (part.segment.tap) {
      close({}, {far_end, resistor(part.resistance, 0)});
    } else {
      close(joint, open);
      joint = {};
      open = {far_end};
    }
  }
  open.push_back(resistor(loop.load, side()));
  joint.has_load = true;
  close(joint, open);
}

}  // namespace tonewise::echo
