#pragma once

#include "certificate/tolerances.hpp"
#include "tone/corner.hpp"

namespace tonewise::tone {

/// The loadings with lo <= bits <= hi, and the multipliers from which its bound starts.
template <int Width>
struct Box {
  KOKKOS_FUNCTION explicit Box(device::Scratch& scratch) : lo(scratch), hi(scratch), power(scratch), nu(scratch) {}

  device::Row<Width> lo, hi;
  device::Row<Width> power;  ///< Where the interference is linearised.
  device::Row<Width> nu;     ///< The price of each receiver's log interference; negative before the first bound.
};

/// A bound on a box that is a sum of one term per line, T_n(bits). docs/method.md derives it, in the same symbols.
///
/// It holds for the optimal loading of the tone that has the fewest bits, if that lies in the box: no other loading
/// needs protecting. Any positive `power` and non-negative `nu` make it valid, so the iteration affects only speed.
template <int Width>
class SeparableBound {
  using Row = device::Row<Width>;

 public:
  KOKKOS_FUNCTION SeparableBound(device::RowShape<Width> const& shape, int lines, device::Scratch& scratch)
      : best_term(scratch),
        interference(scratch),
        shape_(shape),
        transposed_(scratch.take(lines)),
        ratios_(scratch.take(lines)),
        terms_(scratch.take(most_bits + 1)),
        most_power_(scratch),
        most_interference_(scratch),
        interference_price_(scratch),
        snr_hi_(scratch),
        spare_(scratch) {
    TONEWISE_SIMD
    for (int b = 0; b <= most_bits; ++b) log_snr_[b] = device::logarithm(snr_for(b));
  }

  /// Once per tone: the transpose of G, and R_nj, which bounds I_n / I_j but for what j itself sends to n.
  KOKKOS_FUNCTION void prepare(ToneData const& tone) {
    tone_ = tone;
    for (int j = 0; j < tone.lines; ++j) {
      double* const column = transposed_ + j * shape_.width();
      shape_.each([&](int n) { column[n] = 0; });
      for (int n = 0; n < tone.lines; ++n) column[n] = tone.crosstalk[n * shape_.width() + j];
    }
    for (int j = 0; j < tone.lines; ++j) {
      double* const ratio = ratios_ + j * shape_.width();
      shape_.each([&](int n) { ratio[n] = tone.noise[n] / tone.noise[j]; });
      for (int k = 0; k < tone.lines; ++k) {
        if (k == j) continue;
        double const* const column = transposed_ + k * shape_.width();
        double const inverse = column[j] > 0 ? 1 / column[j] : device::infinity;
        shape_.each([&](int n) { ratio[n] = device::greater(column[n] > 0 ? column[n] * inverse : 0, ratio[n]); });
      }
    }
  }

  /// The bound, with the box's multipliers improved on the way: -infinity if the box cannot hold the optimum, and
  /// +infinity, with no terms, if the arithmetic left the finite numbers. `corner` must be at the box's `lo`.
  KOKKOS_FUNCTION double evaluate(Corner<Width> const& corner, Box<Width>& box, int iterations) {
    limit_powers(corner, box);
    iterate(corner, box, iterations);
    return tabulate(corner, box);
  }

  /// T_n(bits) for all lines, for bits up to top(); -infinity outside the box.
  KOKKOS_FORCEINLINE_FUNCTION double* terms(int bits) const { return terms_ + bits * shape_.width(); }
  KOKKOS_FUNCTION int top() const { return top_; }

  Row best_term;     ///< The largest T_n.
  Row interference;  ///< J = noise + G power.

 private:
  KOKKOS_FORCEINLINE_FUNCTION void take_logarithms(Row const& of, Row& into) const {
    shape_.each([&](int n) { into[n] = device::logarithm(of[n]); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void find_interference(Row const& power, Row& into) const {
    shape_.each([&](int n) { into[n] = tone_.noise[n]; });
    shape_.add_rows(transposed_, tone_.lines, power, into);
  }

  /// p+ and I+. At the optimum no line's last bit costs more than it earns, and that bit is over half of its power.
  KOKKOS_FUNCTION void limit_powers(Corner<Width> const& corner, Box<Width> const& box) {
    shape_.each([&](int n) {
      snr_hi_[n] = snr_for(static_cast<int>(box.hi[n]));
      double const whole_over_last_bit = 2 * snr_hi_[n] / (snr_hi_[n] + 1);
      double const most_cost = (1 + certificate::power_limit_margin) * whole_over_last_bit * corner.per_bit[n] *
                               (1 + corner.snr[n] * corner.self_coupling[n]);
      double const most = most_cost < corner.cap[n] * corner.price[n] ? most_cost / corner.price[n] : corner.cap[n];
      most_power_[n] = box.hi[n] > 0 ? most : 0;
    });
    find_interference(most_power_, most_interference_);
    shape_.each([&](int n) {
      most_power_[n] =
          device::lesser(most_power_[n], (1 + certificate::power_limit_margin) * snr_hi_[n] * most_interference_[n]);
    });
    find_interference(most_power_, most_interference_);
  }

  KOKKOS_FUNCTION void iterate(Corner<Width> const& corner, Box<Width>& box, int iterations) {
    device::Scratch scratch = spare_;
    Row snr_on(scratch), slope(scratch), weight(scratch);
    shape_.each([&](int n) {
      snr_on[n] = device::greater(corner.snr[n], 1.0);
      double const span = box.hi[n] - device::greater(box.lo[n], 1.0);
      double const chord = span / device::logarithm(snr_hi_[n] / snr_on[n]);
      slope[n] = box.hi[n] > 0 ? corner.per_bit[n] * (span > 0 ? chord : 1) : 0;
      box.power[n] = device::lesser(device::greater(box.power[n], snr_on[n] * corner.interference[n]), most_power_[n]);
      box.nu[n] = (box.nu[n] >= 0) & (box.hi[n] > 0) ? box.nu[n] : slope[n];
    });
    for (int round = 0;; ++round) {
      find_interference(box.power, interference);
      shape_.each([&](int n) {
        weight[n] = box.nu[n] / interference[n];
        interference_price_[n] = 0;
      });
      shape_.add_rows(tone_.crosstalk, tone_.lines, weight, interference_price_);
      if (round == iterations) break;
      shape_.each([&](int n) {
        double const price = corner.per_watt[n] + interference_price_[n];
        double const wanted = device::lesser(slope[n] / price, snr_hi_[n] * interference[n]);
        double const power = device::greater(wanted, snr_on[n] * interference[n]);
        double const nu = price * device::lesser(power, most_power_[n]);
        box.nu[n] = power > most_power_[n] ? device::greater(nu, slope[n]) : nu;
        box.power[n] = device::lesser(power, most_power_[n]);
      });
    }
  }

  /// K_n, which bounds what the others gain when line n is off.
  KOKKOS_FUNCTION void sum_off_ratios(Corner<Width> const& corner, Box<Width> const& box, Row& off_ratio) const {
    shape_.each([&](int n) { off_ratio[n] = 0; });
    for (int j = 0; j < tone_.lines; ++j) {
      if (box.hi[j] == 0) continue;
      Index const start = j * shape_.width();
      double const nu = box.nu[j];
      double const snr = snr_hi_[j];
      double const inverse = 1 / corner.interference[j];
      shape_.each([&](int n) {
        double const ratio =
            device::lesser(ratios_[start + n] + transposed_[start + n] * snr, most_interference_[n] * inverse);
        off_ratio[n] += nu * tone_.crosstalk[start + n] * ratio;
      });
    }
  }

  KOKKOS_FUNCTION double tabulate(Corner<Width> const& corner, Box<Width> const& box) {
    device::Scratch scratch = spare_;
    Row off_ratio(scratch), excess(scratch), base(scratch), size(scratch), free_power(scratch);
    Row log_power(scratch), log_interference(scratch), log_free_power(scratch), log_least(scratch), log_most(scratch);
    sum_off_ratios(corner, box, off_ratio);
    shape_.each([&](int n) {
      double const e = excess[n] = box.nu[n] - interference_price_[n] * box.power[n];
      // The power that maximises e ln q - price q. With e <= 0 any value under the least power serves.
      double const peak = e < corner.per_watt[n] * most_power_[n] ? e / corner.per_watt[n] : most_power_[n];
      free_power[n] = device::greater(e > 0 ? peak : 0, corner.interference[n]);
      off_ratio[n] /= interference_price_[n];
      log_power[n] = box.hi[n] > 0 ? box.power[n] : 1;  // A line that has left has no power, and no term.
    });
    take_logarithms(log_power, log_power);
    take_logarithms(off_ratio, off_ratio);
    take_logarithms(interference, log_interference);
    take_logarithms(free_power, log_free_power);
    take_logarithms(corner.interference, log_least);
    take_logarithms(most_interference_, log_most);
    double* const off_terms = terms(0);
    shape_.each([&](int n) {
      double const caused = interference_price_[n] * box.power[n];
      double const e = excess[n];
      base[n] = caused * log_power[n] - box.nu[n] * log_interference[n];
      double const spread = caused * (1 + off_ratio[n] - log_interference[n]);
      double const off =
          (caused > 0 ? spread : 0) + device::greater(e * log_most[n], e * log_least[n]) - e * log_interference[n];
      off_terms[n] = box.lo[n] > 0 ? -device::infinity : off;
      best_term[n] = off_terms[n];
      size[n] = device::magnitude(base[n]) + device::magnitude(off) + box.nu[n] + caused +
                device::magnitude(e * (log_free_power[n] + log_least[n] + log_most[n]));
    });
    top_ = 0;
    double total_size = 0;
    for (int n = 0; n < tone_.lines; ++n) {
      top_ = device::greater(top_, static_cast<int>(box.hi[n]));
      total_size += size[n];
    }
    if (!(total_size < device::infinity)) return device::infinity;
    for (int b = 1; b <= top_; ++b) {
      double const bits = b;
      double const snr = snr_for(b);
      double const log_snr = log_snr_[b];
      double* const on_terms = terms(b);
      shape_.each([&](int n) {
        double const least = snr * corner.interference[n];
        double const q = device::greater(device::lesser(free_power[n], snr * most_interference_[n]), least);
        double const log_q =
            device::greater(device::lesser(log_free_power[n], log_snr + log_most[n]), log_snr + log_least[n]);
        double const term =
            corner.per_bit[n] * bits - box.nu[n] * log_snr + base[n] + excess[n] * log_q - corner.per_watt[n] * q;
        bool const possible = (bits >= box.lo[n]) & (bits <= box.hi[n]) & (least <= most_power_[n]);
        on_terms[n] = possible ? term : -device::infinity;
        best_term[n] = device::greater(on_terms[n], best_term[n]);
      });
    }
    double bound = certificate::cancellation_margin * total_size;  // For the rounding in terms that cancel.
    for (int n = 0; n < tone_.lines; ++n) bound += best_term[n];
    return bound;
  }

  device::RowShape<Width> shape_;
  ToneData tone_{};
  double* transposed_;
  double* ratios_;  ///< R, transposed.
  double* terms_;
  Row most_power_, most_interference_;
  Row interference_price_;  ///< c = G^T (nu / J).
  Row snr_hi_;
  device::Scratch spare_;
  double log_snr_[most_bits + 1];
  int top_ = 0;
};

}  // namespace tonewise::tone
