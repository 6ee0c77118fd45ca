#pragma once

#include "tone/device_model.hpp"

namespace tonewise::bench {

/// One candidate's system, built and scored with no vectors across candidates. A is in column order.
struct ScalarCandidate {
  static constexpr int most_lines = 6;

  KOKKOS_FUNCTION ScalarCandidate(tone::ToneData const& on_tone, device::Index id)
      : tone(on_tone), size(on_tone.lines) {
    for (int n = 0; n < size; ++n) bits[n] = static_cast<int>(id >> (4 * n)) & 15;
    for (int n = 0; n < size; ++n) {
      double const snr = tone::snr_for(bits[n]);
      for (int m = 0; m < size; ++m) at(n, m) = n == m ? 1 : -snr * tone.crosstalk[n * width + m];
      p[n] = snr * tone.noise[n];
    }
  }

  KOKKOS_FUNCTION double& at(int row, int column) { return a[column * size + row]; }

  /// Once P holds the powers. -1 if they are not feasible.
  KOKKOS_FUNCTION double lagrangian() const {
    double value = 0;
    for (int n = 0; n < size; ++n) {
      if (bits[n] == 0) continue;
      if (!(p[n] > 0 && p[n] <= tone.cap[n]) || bits[n] > tone.top_bits[n]) return -1;
      value += tone.per_bit[n] * bits[n] - tone.per_watt[n] * p[n];
    }
    return value;
  }

  tone::ToneData const& tone;
  int size;
  int width = size <= 4 ? 4 : 8;
  int bits[most_lines];
  double a[most_lines * most_lines];
  double p[most_lines];
};

}  // namespace tonewise::bench
