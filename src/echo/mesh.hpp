#pragma once

#include "echo/plan.hpp"

namespace tonewise::echo {

/// One element: the part of a segment between two shares of its length.
struct Span {
  int near_cable, far_cable;
  double from, to;
  double length_m;
};

/// Something that meets others at a joint.
struct Port {
  enum Kind { left_end, right_end, resistor, source };

  Kind kind;
  int side;  ///< 1 past the joint's series fault, else 0.
  int element = 0;
  double admittance = 0;  ///< Of an element's end or the source.
  int first_knot = 0;     ///< Of a resistor.
  int knots = 0;
};

/// Where sections, taps, faults and ends meet.
struct Joint {
  int first_port = 0;
  int ports = 0;
  int first_knot = 0;  ///< Of the series fault, if it has any knots.
  int knots = 0;
  bool has_load = false;
};

/// The elements of a segment are numbered in a row, so the faces between them need no list.
struct Mesh {
  Mesh(Loop const& loop, Plan const& plan, Ladders const& ladders);

  std::vector<Span> spans;
  std::vector<Joint> joints;
  std::vector<Port> ports;
  std::vector<Knot> knots;
};

/// L or C at a place from -1 to 1 in an element. In a taper they change exponentially.
double storage_at(Span const& span, Ladders const& ladders, Equation equation, double place);

inline double impedance_at(Span const& span, Ladders const& ladders, double place) {
  return std::sqrt(storage_at(span, ladders, current, place) / storage_at(span, ladders, voltage, place));
}

}  // namespace tonewise::echo
