#pragma once

#include "device/maths.hpp"
#include "device/row.hpp"
#include "tone/device_model.hpp"

namespace tonewise::tone {

/// A loading of one tone, with the lines that are on eliminated from the bordered matrix [[G, noise], [price, 0]].
///
/// With S = diag(2^bits - 1) it holds W = G (I - S G)^-1 and its border. Moving a line is one rank-one update.
/// While lines only rise, every term of every sum is positive, so each entry is accurate however widely the gains
/// range; I - S G is a Z-matrix, whose powers exist exactly when all these pivots are positive.
template <int Width>
class Corner {
  using Row = device::Row<Width>;

 public:
  KOKKOS_FUNCTION Corner(device::RowShape<Width> const& row_shape, int lines, device::Scratch& scratch)
      : shape(row_shape),
        cap(scratch),
        per_bit(scratch),
        per_watt(scratch),
        bits(scratch),
        snr(scratch),
        interference(scratch),
        price(scratch),
        self_coupling(scratch),
        matrix_(scratch.take(lines)),
        pivot_row_(scratch),
        pivot_column_(scratch) {
    shape.each([&](int n) { pivot_column_[n] = 0; });
  }

  /// Silence.
  KOKKOS_FUNCTION void reset(ToneData const& on_tone) {
    take_tone(on_tone);
    copy_matrix(tone.crosstalk);
    shape.each([&](int n) {
      bits[n] = 0;
      snr[n] = 0;
      self_coupling[n] = 0;
      interference[n] = tone.noise[n];
      price[n] = tone.per_watt[n];
    });
    value = 0;
  }

  KOKKOS_FUNCTION void assign(Corner const& other) {
    take_tone(other.tone);
    copy_matrix(other.matrix_);
    shape.each([&](int n) {
      bits[n] = other.bits[n];
      snr[n] = other.snr[n];
      self_coupling[n] = other.self_coupling[n];
      interference[n] = other.interference[n];
      price[n] = other.price[n];
    });
    value = other.value;
  }

  /// False, with nothing changed, if no powers can carry the new loading. Caps are not looked at.
  KOKKOS_FUNCTION bool move(int line, int to_bits, double headroom = 0) {
    double const to_snr = snr_for(to_bits) * (1 + headroom);
    double const step = to_snr - snr[line];
    double const pivot = 1 - step * self_coupling[line];
    if (!(pivot > 0)) return false;
    double const factor = step / pivot;
    double const own_interference = factor * interference[line];
    double const own_price = price[line];
    value += tone.per_bit[line] * (to_bits - bits[line]) - own_price * own_interference;
    double const* const source = row(line);
    shape.each([&](int m) { pivot_row_[m] = factor * source[m]; });
    for (int n = 0; n < tone.lines; ++n) {
      double* const target = matrix_ + n * shape.width();
      double const coupling = target[line];
      pivot_column_[n] = coupling;
      shape.each([&](int m) { target[m] += coupling * pivot_row_[m]; });
    }
    shape.each([&](int n) {
      interference[n] += pivot_column_[n] * own_interference;
      price[n] += own_price * pivot_row_[n];
      self_coupling[n] += pivot_column_[n] * pivot_row_[n];
      bits[n] = n == line ? to_bits : bits[n];
      snr[n] = n == line ? to_snr : snr[n];
    });
    return true;
  }

  /// Raises the lines from silence to `loading`. False if that is not feasible.
  KOKKOS_FUNCTION bool load(ToneData const& on_tone, Bits const* loading, double headroom = 0) {
    reset(on_tone);
    for (int n = 0; n < tone.lines; ++n) {
      if (loading[n] > tone.top_bits[n]) return false;
      if (loading[n] > 0 && !move(n, loading[n], headroom)) return false;
    }
    return within_caps();
  }

  KOKKOS_FUNCTION bool within_caps() const {
    bool within = true;
    for (int n = 0; n < tone.lines; ++n) within &= !(power(n) > tone.cap[n]);
    return within && value > -device::infinity;
  }

  KOKKOS_FORCEINLINE_FUNCTION double power(int line) const { return snr[line] * interference[line]; }

  /// Per watt of each transmitter, the interference at `receiver` once the lines that are on have answered it.
  KOKKOS_FORCEINLINE_FUNCTION double const* row(int receiver) const { return matrix_ + receiver * shape.width(); }

  device::RowShape<Width> shape;
  ToneData tone{};
  Row cap, per_bit, per_watt;  ///< Copies of the tone's, which compilers may load without a mask.
  Row bits, snr;
  Row interference;   ///< Noise and crosstalk at each receiver.
  Row price;          ///< Of a watt on each line, with what the other lines then have to add.
  Row self_coupling;  ///< The diagonal of W: how much of a line's power comes back to it as crosstalk.
  double value = 0;   ///< The Lagrangian.

 private:
  KOKKOS_FUNCTION void take_tone(ToneData const& on_tone) {
    tone = on_tone;
    shape.each([&](int n) {
      cap[n] = tone.cap[n];
      per_bit[n] = tone.per_bit[n];
      per_watt[n] = tone.per_watt[n];
    });
  }

  KOKKOS_FUNCTION void copy_matrix(double const* from) {
    for (int n = 0; n < tone.lines; ++n) {
      Index const start = n * shape.width();
      shape.each([&](int m) { matrix_[start + m] = from[start + m]; });
    }
  }

  double* matrix_;
  Row pivot_row_, pivot_column_;
};

}  // namespace tonewise::tone
