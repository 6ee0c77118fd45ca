#pragma once

// Loops of one degree, as they lie on the device.

#include "device/lanes/pack.hpp"
#include "echo/mesh.hpp"

namespace tonewise::echo {

using device::Index;

/// Neighbouring elements share a pack, one in each lane.
inline constexpr int lanes = device::pack_lanes<double>;

/// Where each of an element's numbers is among its pack's slots. Losses are a value at the middle and a slope.
struct Slots {
  int nodes;

  KOKKOS_FORCEINLINE_FUNCTION constexpr int value(int equation) const { return equation * nodes; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int change(int equation) const { return (2 + equation) * nodes; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int inverse_storage(int equation) const { return (4 + equation) * nodes; }
  /// The largest that each Legendre coefficient of the voltage has been.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int peak() const { return 6 * nodes; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int loss(int equation) const { return 7 * nodes + 2 * equation; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int impedance(int end) const { return 7 * nodes + 4 + end; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int admittance(int end) const { return 7 * nodes + 6 + end; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int two_over_length() const { return 7 * nodes + 8; }
  /// A branch of a ladder has its residue, then its values, and then their changes.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int branch(int number) const {
    return 7 * nodes + 9 + number * (2 + 2 * nodes);
  }
};

/// Between two loops' waves, so that the threads that write them share no cache lines, not even by prefetching.
inline constexpr int wave_gap = device::on_host ? 128 : 1;

struct DeviceLoop {
  Index wave_shift;  ///< From the number of an element in the batch to that of its waves.
  Index first_pack, first_joint, first_port, first_knot, first_pole;
  int packs, joints;
  int first_branch[3];  ///< Of each equation, and then their count.
  int steps_per_sample;

  /// Of a pack's first element.
  KOKKOS_FORCEINLINE_FUNCTION Index waves_of(Index pack) const { return pack * lanes + wave_shift; }
};

struct DeviceBatch {
  template <class Data, class Layout = Kokkos::LayoutRight>
  using View = device::DeviceView<Data, Layout>;

  View<device::Pack<double>**, device::BatchLayout> elements;  ///< By pack and slot.
  /// The voltage waves that leave and enter each element, by its end.
  View<double**> leaving, entering;
  View<double***> samples;  ///< By loop, the reflected or the through voltage, and time.
  device::Array<DeviceLoop> loops;
  device::Array<Joint> joints;
  device::Array<Port> ports;
  device::Array<Knot> knots;
  device::Array<double> poles;  ///< Of each loop's branches.
  double width_s;
};

}  // namespace tonewise::echo
