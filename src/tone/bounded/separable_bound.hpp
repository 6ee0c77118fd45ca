#pragma once

#include "certificate/tolerances.hpp"
#include "tone/corner.hpp"

namespace tonewise::tone {

/// The loadings with lo <= bits <= hi, and the multipliers from which its bound starts.
template <class Group>
struct Box {
  KOKKOS_FUNCTION explicit Box(device::Scratch& scratch) : lo(scratch), hi(scratch), power(scratch), nu(scratch) {}

  KOKKOS_FUNCTION void forget_multipliers(Group const& group) {
    group.each([&](int n) {
      power[n] = 0;
      nu[n] = -1;
    });
  }

  typename Group::Row lo, hi;
  typename Group::Row power;  ///< The powers p at which the interference is linearised.
  typename Group::Row nu;     ///< The price of each receiver's log interference. It is negative before the first bound.
};

/// A bound on a box that is a sum of one term per line, T_n(bits). docs/proofs/method.md derives it, in the same
/// symbols.
///
/// It holds for the optimal loading of the tone that has the fewest bits, if that lies in the box: no other loading
/// needs protecting. Any positive `power` and non-negative `nu` make it valid, so the iteration affects only speed.
template <class Group, bool Precoded>
class SeparableBound {
  using Row = typename Group::Row;
  using BoxCorner = Corner<Group, Precoded>;

 public:
  /// `log_snr` is a table of ln(2^bits - 1).
  KOKKOS_FUNCTION SeparableBound(Group const& group, ToneData const& tone, double const* log_snr,
                                 device::Scratch& scratch)
      : best_term(scratch),
        interference(scratch),
        group_(group),
        tone_(tone),
        log_snr_(log_snr),
        transposed_(scratch.take(group.lines())),
        ratios_(scratch.take(group.lines())),
        terms_(scratch.take(most_bits + 1)),
        most_power_(scratch),
        most_interference_(scratch),
        interference_price_(scratch),
        snr_hi_(scratch),
        spare_(scratch) {
    if (!Precoded || tone.has_crosstalk) prepare();
  }

  /// Returns the bound, with the box's multipliers improved on the way: -infinity if the box cannot hold the optimum,
  /// and +infinity, with no terms, if the arithmetic left the finite numbers. `corner` must be at the box's `lo`.
  KOKKOS_FUNCTION double evaluate(BoxCorner const& corner, Box<Group>& box, int iterations) {
    limit_powers(corner, box);
    iterate(corner, box, iterations);
    return tabulate(corner, box);
  }

  /// T_n(bits) for all lines, for bits up to top(); -infinity outside the box.
  KOKKOS_FORCEINLINE_FUNCTION double* terms(int bits) const { return terms_ + bits * group_.width(); }
  KOKKOS_FUNCTION int top() const { return top_; }

  Row best_term;     ///< The largest T_n.
  Row interference;  ///< J = noise + G power.

 private:
  /// Makes the transpose of G, and R_nj, which bounds I_n / I_j but for what j itself sends to n.
  KOKKOS_FUNCTION void prepare() {
    int const lines = group_.lines();
    Index const width = group_.width();
    for (int j = 0; j < lines; ++j) {
      double* const column = transposed_ + j * width;
      group_.each([&](int n) { column[n] = 0; });
      group_.each_line([&](int n) { column[n] = tone_.crosstalk[n * width + j]; });
    }
    for (int j = 0; j < lines; ++j) {
      double* const ratio = ratios_ + j * width;
      group_.each([&](int n) { ratio[n] = tone_.noise[n] / tone_.noise[j]; });
      for (int k = 0; k < lines; ++k) {
        if (k == j) continue;
        double const* const column = transposed_ + k * width;
        double const to_j = tone_.crosstalk[j * width + k];
        double const inverse = to_j > 0 ? 1 / to_j : device::infinity;
        group_.each([&](int n) { ratio[n] = device::greater(column[n] > 0 ? column[n] * inverse : 0, ratio[n]); });
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void take_logarithms(Row const& of, Row& into) const {
    group_.each([&](int n) { into[n] = device::logarithm(of[n]); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void find_interference(Row const& power, Row& into) const {
    group_.each([&](int n) { into[n] = tone_.noise[n]; });
    group_.add_rows(transposed_, power, into);
  }

  /// Finds p+ and I+. At the optimum no line's last bit costs more than it earns, and that bit is over half of its
  /// power.
  KOKKOS_FUNCTION void limit_powers(BoxCorner const& corner, Box<Group> const& box) {
    group_.each([&](int n) {
      snr_hi_[n] = snr_for(static_cast<int>(box.hi[n]));
      double const whole_over_last_bit = 2 * snr_hi_[n] / (snr_hi_[n] + 1);
      double const most_cost = (1 + certificate::power_limit_margin) * whole_over_last_bit * corner.per_bit[n] *
                               (1 + corner.snr[n] * corner.self_coupling[n]);
      double const most = most_cost < corner.cap[n] * corner.price[n] ? most_cost / corner.price[n] : corner.cap[n];
      most_power_[n] = box.hi[n] > 0 ? most : 0;
    });
    find_interference(most_power_, most_interference_);
    group_.each([&](int n) {
      most_power_[n] =
          device::lesser(most_power_[n], (1 + certificate::power_limit_margin) * snr_hi_[n] * most_interference_[n]);
    });
    find_interference(most_power_, most_interference_);
  }

  /// Takes fixed-point steps towards the p and nu of the least bound, and leaves J and c for the last of them.
  KOKKOS_FUNCTION void iterate(BoxCorner const& corner, Box<Group>& box, int iterations) {
    device::Scratch scratch = spare_;
    Row snr_on(scratch), slope(scratch), weight(scratch);
    group_.each([&](int n) {
      snr_on[n] = device::greater(corner.snr[n], 1.0);
      double const span = box.hi[n] - device::greater(box.lo[n], 1.0);
      double const chord = span / device::logarithm(snr_hi_[n] / snr_on[n]);
      slope[n] = box.hi[n] > 0 ? corner.per_bit[n] * (span > 0 ? chord : 1) : 0;
      box.power[n] = device::lesser(device::greater(box.power[n], snr_on[n] * corner.interference[n]), most_power_[n]);
      box.nu[n] = (box.nu[n] >= 0) & (box.hi[n] > 0) ? box.nu[n] : slope[n];
    });
    for (int round = 0;; ++round) {
      find_interference(box.power, interference);
      group_.each([&](int n) {
        weight[n] = box.nu[n] / interference[n];
        interference_price_[n] = 0;
      });
      group_.add_rows(tone_.crosstalk, weight, interference_price_);
      if (round == iterations) break;
      group_.each([&](int n) {
        double const price = corner.per_watt[n] + interference_price_[n];
        double const wanted = device::lesser(slope[n] / price, snr_hi_[n] * interference[n]);
        double const power = device::greater(wanted, snr_on[n] * interference[n]);
        double const nu = price * device::lesser(power, most_power_[n]);
        box.nu[n] = power > most_power_[n] ? device::greater(nu, slope[n]) : nu;
        box.power[n] = device::lesser(power, most_power_[n]);
      });
    }
  }

  /// Sums K_n, which bounds what the others gain when line n is off.
  KOKKOS_FUNCTION void sum_off_gains(BoxCorner const& corner, Box<Group> const& box, Row& off_gain) const {
    group_.each([&](int n) { off_gain[n] = 0; });
    for (int j = 0; j < group_.lines(); ++j) {
      double const snr = group_.broadcast(snr_hi_, j);
      if (snr == 0) continue;
      Index const start = j * group_.width();
      double const nu = group_.broadcast(box.nu, j);
      double const inverse = 1 / group_.broadcast(corner.interference, j);
      group_.each([&](int n) {
        double const ratio =
            device::lesser(ratios_[start + n] + transposed_[start + n] * snr, most_interference_[n] * inverse);
        off_gain[n] += nu * tone_.crosstalk[start + n] * ratio;
      });
    }
  }

  /// Fills the table of terms, and returns the bound.
  KOKKOS_FUNCTION double tabulate(BoxCorner const& corner, Box<Group> const& box) {
    device::Scratch scratch = spare_;
    Row off_gain(scratch), excess(scratch), base(scratch), size(scratch), free_power(scratch);
    Row log_power(scratch), log_interference(scratch), log_free_power(scratch), log_least(scratch), log_most(scratch);
    sum_off_gains(corner, box, off_gain);
    group_.each([&](int n) {
      double const e = excess[n] = box.nu[n] - interference_price_[n] * box.power[n];
      // This is the power that maximises e ln q - price q. With e <= 0 any value under the least power serves.
      double const peak = e < corner.per_watt[n] * most_power_[n] ? e / corner.per_watt[n] : most_power_[n];
      free_power[n] = device::greater(e > 0 ? peak : 0, corner.interference[n]);
      off_gain[n] /= interference_price_[n];
      log_power[n] = box.hi[n] > 0 ? box.power[n] : 1;  // A line that has left has no power, and no term.
    });
    take_logarithms(log_power, log_power);
    take_logarithms(off_gain, off_gain);
    take_logarithms(interference, log_interference);
    take_logarithms(free_power, log_free_power);
    take_logarithms(corner.interference, log_least);
    take_logarithms(most_interference_, log_most);
    double* const off_terms = terms(0);
    group_.each([&](int n) {
      double const caused = interference_price_[n] * box.power[n];
      double const e = excess[n];
      base[n] = caused * log_power[n] - box.nu[n] * log_interference[n];
      double const spread = caused * (1 + off_gain[n] - log_interference[n]);
      double const off =
          (caused > 0 ? spread : 0) + device::greater(e * log_most[n], e * log_least[n]) - e * log_interference[n];
      off_terms[n] = box.lo[n] > 0 ? -device::infinity : off;
      best_term[n] = off_terms[n];
      size[n] = device::magnitude(base[n]) + device::magnitude(off) + box.nu[n] + caused +
                device::magnitude(e * (log_free_power[n] + log_least[n] + log_most[n]));
    });
    top_ = static_cast<int>(group_.max(0, [&](int n) { return box.hi[n]; }));
    double const total_size = group_.sum([&](int n) { return size[n]; });
    if (!(total_size < device::infinity)) return device::infinity;
    for (int b = 1; b <= top_; ++b) {
      double const bits = b;
      double const snr = snr_for(b);
      double const log_snr = log_snr_[b];
      double* const on_terms = terms(b);
      group_.each([&](int n) {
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
    return certificate::cancellation_margin * total_size + group_.sum([&](int n) { return best_term[n]; });
  }

  Group group_;
  ToneData tone_;
  double const* log_snr_;
  double* transposed_;
  double* ratios_;  ///< R, transposed.
  double* terms_;
  Row most_power_, most_interference_;
  Row interference_price_;  ///< c = G^T (nu / J): what a watt on each line costs the other receivers.
  Row snr_hi_;
  device::Scratch spare_;

  int top_ = 0;
};

}  // namespace tonewise::tone
