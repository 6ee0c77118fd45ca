#pragma once

#include "device/maths.hpp"
#include "echo/device_batch.hpp"

namespace tonewise::echo {

/// Kept in every field, so that a pulse's tails never reach the subnormal numbers, which are slow.
inline constexpr double faint_v = 1e-100;

/// Never quite open or short, so that every joint has one answer.
KOKKOS_INLINE_FUNCTION double ohm_at(Knot const* knots, int count, double time_s) {
  int after = 0;
  for (int end = count; after < end;) {
    int const middle = (after + end) / 2;
    if (knots[middle].time_s <= time_s) {
      after = middle + 1;
    } else {
      end = middle;
    }
  }
  double share = knots[after > 0 ? after - 1 : 0].openness;
  if (after > 0 && after < count) {
    Knot const& before = knots[after - 1];
    share += (knots[after].openness - share) * (time_s - before.time_s) / (knots[after].time_s - before.time_s);
  }
  constexpr double least_share = 1e-14;
  return usual_ohm * (share + least_share) / (1 - share + least_share);
}

/// The upwind flux at a joint. Each side of it has the voltage 2 sum(Y a) / sum(Y) of its arriving waves a, less what
/// the current through a series fault takes. With a `sample` that is not negative, the ends' voltages are recorded.
KOKKOS_INLINE_FUNCTION void scatter_at_joint(DeviceBatch const& batch, int loop_number, Index joint_number,
                                             double time_s, Index sample) {
  DeviceLoop const& loop = batch.loops(loop_number);
  Joint const& joint = batch.joints(loop.first_joint + joint_number);
  Port const* const ports = &batch.ports(loop.first_port + joint.first_port);
  Knot const* const knots = &batch.knots(loop.first_knot);
  Index const first_element = loop.waves_of(loop.first_pack);
  double admittance[2] = {};
  double volts[2] = {};
  double incident = 0;
  for (int n = 0; n < joint.ports; ++n) {
    Port const& port = ports[n];
    if (port.kind == Port::resistor) {
      admittance[port.side] += 1 / ohm_at(knots + port.first_knot, port.knots, time_s);
      continue;
    }
    if (double const widths = time_s / batch.width_s; port.kind == Port::source) {
      incident = widths < 20 ? ::exp(-widths * widths / 2) : faint_v;
    }
    double const arriving =
        port.kind == Port::source ? incident : batch.leaving(port.kind, first_element + port.element);
    admittance[port.side] += port.admittance;
    volts[port.side] += 2 * port.admittance * arriving;
  }
  volts[0] /= admittance[0];
  if (joint.knots > 0) {
    volts[1] /= admittance[1];
    double const amperes = (volts[0] - volts[1]) / (1 / admittance[0] + 1 / admittance[1] +
                                                    ohm_at(knots + joint.first_knot, joint.knots, time_s));
    volts[0] -= amperes / admittance[0];
    volts[1] += amperes / admittance[1];
  }
  for (int n = 0; n < joint.ports; ++n) {
    Port const& port = ports[n];
    if (port.kind == Port::source && sample >= 0) batch.samples(loop_number, 0, sample) = volts[0] - incident;
    if (port.kind > Port::right_end) continue;
    Index const element = first_element + port.element;
    batch.entering(port.kind, element) = volts[port.side] - batch.leaving(port.kind, element);
  }
  if (joint.has_load && sample >= 0) batch.samples(loop_number, 1, sample) = volts[joint.knots > 0 ? 1 : 0];
}

}  // namespace tonewise::echo
