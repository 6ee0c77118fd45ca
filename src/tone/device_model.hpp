#pragma once

#include <memory>

#include "device/lanes/line_group.hpp"
#include "device/workspace.hpp"
#include "tone/buffers.hpp"

namespace tonewise::tone {

using device::Index;

/// One tone of a DeviceModel, for use inside a kernel. Each row is padded to the model's width.
struct ToneData {
  int lines;
  double const* crosstalk;  ///< G, as (receiver, transmitter), with a zero diagonal.
  double const* noise;      ///< u
  double const* cap;        ///< With its slack.
  double const* top_bits;
  double const* per_bit;
  double const* per_watt;
};

/// A Model and prices in device memory. Lines that cannot carry a bit on a tone look like the padding of its rows:
/// no crosstalk either way, no bits, and a harmless noise and cap.
struct DeviceModel {
  int tones;
  int lines;
  int width;
  device::Array<double> crosstalk, noise, cap, top_bits;
  device::Array<double> prices;  ///< A row for the bits, and then one for the watts.

  KOKKOS_FUNCTION ToneData operator[](Index tone) const {
    Index const row = tone * width;
    return {lines, &crosstalk(row * lines), &noise(row), &cap(row), &top_bits(row), &prices(0), &prices(width)};
  }
};

/// Where a line group keeps its matrices: in team scratch if its width is a constant. Otherwise its rows need room
/// too, and all of it is in one slot of an array that has `rows` rows for each.
struct GroupScratch {
  device::Array<double> slots;
  int rows;

  template <int Width, class Team>
  KOKKOS_FORCEINLINE_FUNCTION device::Scratch of(Team const& team, int team_rows, Index slot, int width) const {
    if constexpr (Width == device::any_size) {
      return {slots, slot, rows, width};
    } else {
      return {team.scratch(), team_rows, Width};
    }
  }
};

/// Only the kernels for the narrowest rows are ever run for several small binders at once.
constexpr device::Merging merging_for(int width) {
  return width == 4 || width == 8 ? device::Merging::allowed : device::Merging::never;
}

struct Engine::State {
  State(Model const& source, EngineSettings const& settings, device::Context const& context);

  void set_prices(Prices const& prices) const;

  device::Ranks ranks;
  std::shared_ptr<device::Queue> queue;
  Buffers buffers;
  device::Workspace workspace;
  DeviceModel model;
};

/// Solves `found`, one loading for each of some tones, and keeps those that beat the sweep's.
void adopt(Engine& engine, Loadings& found, Sweep& sweep);

/// The SINR over the gap that this many bits need.
KOKKOS_FORCEINLINE_FUNCTION double snr_for(int bits) { return static_cast<int>(1U << static_cast<unsigned>(bits)) - 1; }

}  // namespace tonewise::tone
