#pragma once

#include <optional>

#include "device/batch_tuner.hpp"
#include "device/workspace.hpp"
#include "tone/buffers.hpp"

namespace tonewise::tone {

using device::Index;

/// One tone of a DeviceModel, for use inside a kernel.
struct ToneData {
  int lines;
  double const* crosstalk;  ///< (receiver, transmitter), with a zero diagonal.
  double const* noise;
  double const* cap;  ///< With its slack.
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
  device::Array<double> crosstalk, noise, cap, top_bits, per_bit, per_watt;

  KOKKOS_FUNCTION ToneData operator[](Index tone) const {
    Index const row = tone * width;
    return {lines, &crosstalk(row * lines), &noise(row), &cap(row), &top_bits(row), per_bit.data(), per_watt.data()};
  }
};

struct Engine::State {
  State(Model const& model, EngineSettings const& settings, device::Context const& context);

  void set_prices(Prices const& prices) const;

  device::Ranks ranks;
  Buffers buffers;
  device::Workspace workspace;
  DeviceModel model;
  std::optional<device::BatchTuner> tuner;  ///< Of the exhaustive search's tones per batch.
};

/// Solves `found`, one loading for each of some tones, and keeps those that beat the sweep's.
void adopt(Engine& engine, Loadings& found, Sweep& sweep);

KOKKOS_FORCEINLINE_FUNCTION double snr_for(int bits) { return static_cast<int>(1U << static_cast<unsigned>(bits)) - 1; }

}  // namespace tonewise::tone
