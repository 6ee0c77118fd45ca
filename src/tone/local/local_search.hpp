#pragma once

#include "tone/corner.hpp"

namespace tonewise::tone {

/// Climbs the Lagrangian of one tone. It proves nothing, so it may lower lines in place and ignore the rounding.
template <int Width>
class LocalSearch {
  using Row = device::Row<Width>;
  static constexpr int nobody = -1;

 public:
  KOKKOS_FUNCTION LocalSearch(device::RowShape<Width> const& shape, int lines, device::Scratch& scratch)
      : at(shape, lines, scratch),
        gain_down(scratch),
        gain_up(scratch),
        kept_(shape, lines, scratch),
        strain_(scratch),
        tightness_(scratch) {}

  /// Leaves the result in `bits` and in `at`; false if it proved infeasible when solved afresh.
  KOKKOS_FUNCTION bool run(ToneData const& tone, Effort effort, Bits* bits) {
    if (!at.load(tone, bits)) load_what_fits(bits);
    least_gain_ = 0;
    for (int n = 0; n < tone.lines; ++n) least_gain_ = device::greater(least_gain_, 1e-11 * tone.per_bit[n]);
    lowered_ = false;
    may_lower_ = effort != Effort::raise;
    descend(nobody, effort == Effort::grow || effort == Effort::raise ? 1 : most_bits);
    if (effort == Effort::kick) kick_until_stable();
    for (int n = 0; n < tone.lines; ++n) bits[n] = static_cast<Bits>(at.bits[n]);
    return lowered_ ? at.load(tone, bits) : at.within_caps();
  }

  /// Fills gain_down and gain_up for the loading in `at`.
  KOKKOS_FUNCTION void rate_single_bits() {
    // strain_[i] * (watts injected on line i) is the largest share of its room under the cap that any line loses.
    at.shape.each([&](int n) {
      tightness_[n] = at.snr[n] / device::greater(at.cap[n] - at.power(n), DBL_EPSILON * at.cap[n]);
      strain_[n] = 0;
    });
    for (int j = 0; j < at.tone.lines; ++j) {
      double const* const row = at.row(j);
      double const tightness = tightness_[j];
      at.shape.each([&](int i) { strain_[i] = device::greater(strain_[i], tightness * row[i]); });
    }
    at.shape.each([&](int n) {
      double const up = gain(n, 1, 2 * at.snr[n] + 1);
      double const down = gain(n, -1, (at.snr[n] - 1) / 2);
      gain_up[n] = at.bits[n] < at.tone.top_bits[n] ? up : -device::infinity;
      gain_down[n] = (at.bits[n] > 0) & may_lower_ ? down : -device::infinity;
    });
  }

  Corner<Width> at;
  Row gain_down, gain_up;

 private:
  /// Of moving line n alone by `bit_step` bits, to `to_snr`.
  KOKKOS_FORCEINLINE_FUNCTION double gain(int n, double bit_step, double to_snr) const {
    double const step = to_snr - at.snr[n];
    double const pivot = 1 - step * at.self_coupling[n];
    double const interference = at.interference[n] / pivot;
    double const injected = step * interference;
    double const result = at.per_bit[n] * bit_step - at.price[n] * injected;
    double const overload = device::greater(injected * strain_[n] - 1, to_snr * interference - at.cap[n]);
    return (pivot > 0) & (overload <= 0) ? result : -device::infinity;
  }

  KOKKOS_FUNCTION void load_what_fits(Bits const* bits) {
    at.reset(at.tone);
    for (int n = 0; n < at.tone.lines; ++n) {
      rate_single_bits();
      int fitting = device::lesser<int>(bits[n], static_cast<int>(at.tone.top_bits[n]));
      while (fitting > 0 && gain(n, fitting, snr_for(fitting)) == -device::infinity) --fitting;
      if (fitting > 0) at.move(n, fitting);
    }
  }

  KOKKOS_FUNCTION bool move(int line, int to_bits) {
    lowered_ |= to_bits < at.bits[line];
    return at.move(line, to_bits);
  }

  /// Takes the best single bit, and goes on along that line for up to `reach` bits: the gain is concave in them.
  KOKKOS_FUNCTION void descend(int frozen, int reach) {
    for (int moves = 4 * most_bits * at.tone.lines; moves > 0; --moves) {
      rate_single_bits();
      int line = nobody;
      double best = least_gain_;
      for (int n = 0; n < at.tone.lines; ++n) {
        double const offer = n == frozen ? 0 : device::greater(gain_up[n], gain_down[n]);
        line = offer > best ? n : line;
        best = device::greater(offer, best);
      }
      if (line == nobody) return;
      int const direction = gain_up[line] > gain_down[line] ? 1 : -1;
      int const from = static_cast<int>(at.bits[line]);
      int to = from + direction;
      for (int taken = 1; taken < reach && to > 0 && to < at.tone.top_bits[line]; ++taken, to += direction) {
        double const further = gain(line, to + direction - from, snr_for(to + direction));
        if (!(further > best)) break;
        best = further;
      }
      if (!move(line, to)) return;
    }
  }

  /// Forces one line, lets the others answer, and keeps the outcome if it is better.
  KOKKOS_FUNCTION bool kick(int line, int to_bits) {
    if (move(line, to_bits) && at.within_caps()) {
      double const kicked = at.value;
      descend(line, most_bits);
      if (at.value > kicked) descend(nobody, most_bits);
      if (at.value > kept_.value + 1000 * least_gain_) {
        kept_.assign(at);
        return true;
      }
    }
    at.assign(kept_);
    return false;
  }

  KOKKOS_FUNCTION void kick_until_stable() {
    kept_.assign(at);
    int const lines = at.tone.lines;
    for (int turn = 0, quiet = 0; quiet < lines && turn < 8 * lines; ++turn) {
      int const n = turn % lines;
      int const bits = static_cast<int>(at.bits[n]);
      bool const gained = (bits > 0 && kick(n, 0)) || (bits > 1 && kick(n, bits - 1)) ||
                          (bits < at.tone.top_bits[n] && at.per_bit[n] > 0 && kick(n, bits + 1));
      quiet = gained ? 0 : quiet + 1;
    }
  }

  Corner<Width> kept_;
  Row strain_, tightness_;
  double least_gain_ = 0;
  bool may_lower_ = true;
  bool lowered_ = false;
};

}  // namespace tonewise::tone
