#pragma once

#include "tone/bounded/separable_bound.hpp"

namespace tonewise::tone {

/// Each chain of identical lines, from its senior end.
struct TwinChains {
  int count;
  device::Array<TwinOrder> pairs;
};

/// How to cut a box in two: `line` takes up to `last_low` bits in one half, and more in the other.
struct Split {
  int line;
  int last_low;
  bool low_first;
};

/// Examines boxes of one tone: scores the corner, shrinks the box, bounds it, and chooses a split.
template <int Width>
class BoxSearch {
  using Row = device::Row<Width>;

 public:
  enum class Outcome { closed, again, split };

  KOKKOS_FUNCTION BoxSearch(DeviceModel const& model, TwinChains const& twins, Worker const& worker, Bits* best_bits,
                            device::Scratch& scratch)
      : box(scratch),
        best(worker.best),
        shape_{model.width},
        tone_(model[worker.tone]),
        twins_(twins),
        allowance_(worker.allowance),
        best_bits_(best_bits),
        corner_(shape_, model.lines, scratch),
        gain_(scratch),
        first_(scratch),
        last_(scratch),
        separable_(shape_, model.lines, scratch) {
    corner_.reset(tone_);
    separable_.prepare(tone_);
  }

  KOKKOS_FUNCTION bool beaten(double value) const { return value <= best + allowance_; }

  /// Works on `box` and lowers `bound`. After `again` the box is smaller, and must be examined once more.
  KOKKOS_FUNCTION Outcome examine() {
    if (!order_twins() || !score_corner()) return Outcome::closed;
    lower_bound_to(corner_.value + cut_to_solo_optima());
    if (beaten(bound) || !order_twins() || is_point()) return Outcome::closed;
    double const separable = separable_.evaluate(corner_, box, box.nu[0] < 0 ? root_iterations : iterations);
    lower_bound_to(separable);
    if (beaten(bound)) return Outcome::closed;
    if (!(separable < device::infinity)) return split_largest_gain();
    trim(separable - best - allowance_);
    return is_point() ? Outcome::again : split_loosest();
  }

  Box<Width> box;
  double bound = 0;
  double best;
  Split split{};

 private:
  static constexpr int root_iterations = 24;
  static constexpr int iterations = 4;

  KOKKOS_FUNCTION void lower_bound_to(double value) { bound = device::lesser(value, bound); }

  KOKKOS_FUNCTION bool is_point() const {
    bool point = true;
    for (int n = 0; n < tone_.lines; ++n) point &= box.lo[n] >= box.hi[n];
    return point;
  }

  /// Changing two identical lines' places shows that some optimum has them in order. False if the box has none such.
  KOKKOS_FUNCTION bool order_twins() {
    bool possible = true;
    for (int i = twins_.count - 1; i >= 0; --i) {
      TwinOrder const pair = twins_.pairs(i);
      box.lo[pair.senior] = device::greater(box.lo[pair.senior], box.lo[pair.junior]);
    }
    for (int i = 0; i < twins_.count; ++i) {
      TwinOrder const pair = twins_.pairs(i);
      box.hi[pair.junior] = device::lesser(box.hi[pair.junior], box.hi[pair.senior]);
      possible &= box.lo[pair.junior] <= box.hi[pair.junior] && box.lo[pair.senior] <= box.hi[pair.senior];
    }
    return possible;
  }

  /// False if `lo`, and so the whole box, is infeasible. Lines only ever rise in the corner, which keeps it accurate.
  KOKKOS_FUNCTION bool score_corner() {
    bool below = false;
    for (int n = 0; n < tone_.lines; ++n) below |= box.lo[n] < corner_.bits[n];
    if (below) corner_.reset(tone_);
    for (int n = 0; n < tone_.lines; ++n) {
      if (box.lo[n] > corner_.bits[n] && !corner_.move(n, static_cast<int>(box.lo[n]))) return false;
    }
    if (!corner_.within_caps()) return false;
    if (corner_.value > best) {
      best = corner_.value;
      for (int n = 0; n < tone_.lines; ++n) best_bits_[n] = static_cast<Bits>(box.lo[n]);
    }
    return true;
  }

  /// Other lines only make bits dearer, so no line needs more than it would take alone. Returns the gains' sum.
  KOKKOS_FUNCTION double cut_to_solo_optima() {
    double widest = 0;
    for (int n = 0; n < tone_.lines; ++n) widest = device::greater(widest, box.hi[n] - box.lo[n]);
    shape_.each([&](int n) {
      gain_[n] = 0;
      last_[n] = box.lo[n];
    });
    for (int more = 1; more <= widest; ++more) {
      double const growth = snr_for(more);
      shape_.each([&](int n) {
        double const bits = box.lo[n] + more;
        double const step = (corner_.snr[n] + 1) * growth;
        double const pivot = 1 - step * corner_.self_coupling[n];
        double const gain = corner_.per_bit[n] * more - corner_.price[n] * corner_.interference[n] * step / pivot;
        bool const fits = (corner_.snr[n] + step) * corner_.interference[n] <= corner_.cap[n] * pivot;
        bool const better = fits & (bits <= box.hi[n]) & (gain > gain_[n]);
        gain_[n] = better ? gain : gain_[n];
        last_[n] = better ? bits : last_[n];
      });
    }
    shape_.each([&](int n) { box.hi[n] = last_[n]; });
    double sum = 0;
    for (int n = 0; n < tone_.lines; ++n) sum += gain_[n];
    return sum;
  }

  /// Drops the bit values at each end of a line's range that alone cost the bound all of its `lead`.
  KOKKOS_FUNCTION void trim(double lead) {
    shape_.each([&](int n) {
      first_[n] = box.hi[n];
      last_[n] = box.lo[n];
    });
    for (int b = 0; b <= separable_.top(); ++b) {
      double const bits = b;
      double const* const terms = separable_.terms(b);
      shape_.each([&](int n) {
        bool const alive = separable_.best_term[n] - terms[n] <= device::greater(lead, 0.0);
        first_[n] = alive ? device::lesser(first_[n], bits) : first_[n];
        last_[n] = alive ? bits : last_[n];
      });
    }
    shape_.each([&](int n) {
      box.lo[n] = first_[n];
      box.hi[n] = last_[n];
    });
  }

  /// The line that is still open and has the most of `merit`.
  KOKKOS_FUNCTION int open_line_with_most(Row const& merit) const {
    int line = -1;
    for (int n = 0; n < tone_.lines; ++n) {
      if (box.lo[n] < box.hi[n] && (line < 0 || merit[n] > merit[line])) line = n;
    }
    return line;
  }

  /// Splits the line whose term most overstates what it earns at the point of linearisation.
  KOKKOS_FUNCTION Outcome split_loosest() {
    shape_.each([&](int n) {
      double const carried = device::logarithm(1 + box.power[n] / separable_.interference[n]) / device::ln2;
      first_[n] = device::lesser(device::greater(carried, box.lo[n]), box.hi[n]);
      last_[n] = separable_.best_term[n] + corner_.per_watt[n] * box.power[n] - corner_.per_bit[n] * first_[n];
    });
    int const line = open_line_with_most(last_);
    double const lo = box.lo[line];
    int const last_low = static_cast<int>(device::lesser(box.hi[line] - 1, lo + 0.5 * (first_[line] - lo)));
    split = {line, last_low, first_[line] < last_low + 0.5};
    return Outcome::split;
  }

  KOKKOS_FUNCTION Outcome split_largest_gain() {
    shape_.each([&](int n) {
      box.power[n] = 0;
      box.nu[n] = -1;
    });
    int const line = open_line_with_most(gain_);
    split = {line, static_cast<int>((box.lo[line] + box.hi[line] - 1) / 2), false};
    return Outcome::split;
  }

  device::RowShape<Width> shape_;
  ToneData tone_;
  TwinChains const& twins_;
  double allowance_;
  Bits* best_bits_;
  Corner<Width> corner_;
  Row gain_, first_, last_;
  SeparableBound<Width> separable_;  // Last: it keeps the rest of the scratch.
};

}  // namespace tonewise::tone
