// The exact maximum of one tone's Lagrangian, by branch and bound over boxes of loadings.
//
// The least powers are a power series in the SINRs s with no negative coefficient, and so is their cost C. That gives
// the two facts on which every bound here rests:
//
// 1. C is supermodular: a bit only becomes dearer when other lines carry more.
// 2. C is convex in ln s, so it lies above each of its tangent planes.
#pragma once

#include <algorithm>
#include <cmath>

#include "tone.hpp"

namespace reference {

/// Of one bit or more. The logarithms are tabulated because they would take much of the search's time.
inline double log_sinr_for(int bits) {
  static auto const table = [] {
    std::array<double, most_bits + 1> logarithms{};
    for (int b = 1; b <= most_bits; ++b) logarithms[b] = std::log(sinr_for(b));
    return logarithms;
  }();
  return table[bits];
}

/// The loadings from `low` to `high`. A line is on if low > 0, off if high = 0, and otherwise undecided.
struct Box {
  Loading low;
  Loading high;
};

/// Bounds the Lagrangian of a box's lines that are on, with the others silent, by a tangent plane of the cost.
class Tangent {
 public:
  /// The bound holds wherever the plane touches. `point` only decides how tight it is.
  Tangent(Tone const& tone, Box const& box, Network const& point) : bound_(-point.cost()) {
    for (int n = 0; n < lines; ++n) {
      if (box.low[n] == 0) continue;
      bit_price_[n] = tone.bit_prices[n];
      slope_[n] = point.sinr(n) * point.marginal_cost(n);
      // A term is convex in the bits, so it is greatest at one end of their range.
      greatest_[n] = std::max(term(n, box.low[n]), term(n, box.high[n]));
      bound_ += greatest_[n] + slope_[n] * std::log(point.sinr(n));
    }
  }

  double bound() const { return bound_; }
  /// How far the bound falls if line n carries just these bits.
  double loss(int n, int bits) const { return greatest_[n] - term(n, bits); }
  /// The same for an SINR that need not give whole bits.
  double loss_at_sinr(int n, double sinr) const {
    return greatest_[n] - bit_price_[n] * std::log2(1 + sinr) + slope_[n] * std::log(sinr);
  }

 private:
  double term(int n, int bits) const { return bit_price_[n] * bits - slope_[n] * log_sinr_for(bits); }

  double bound_;
  PerLine bit_price_{};
  PerLine slope_{};
  PerLine greatest_{};
};

class BranchAndBound {
 public:
  /// Lines of one kind must be identical and have the same prices. A box must promise more than `slack` to be opened.
  BranchAndBound(Tone const& tone, int const* kinds, double slack, long most_boxes)
      : tone_(tone), kinds_(kinds), slack_(slack), boxes_left_(most_boxes) {}

  /// Improves `best`, and returns a bound on the maximum, which is infinite if the boxes ran out.
  ///
  /// This is a Russian doll search. It solves the last line alone, then the last two, and so on, and each of those
  /// maxima bounds the undecided lines in the later searches.
  double maximise(Incumbent& best) {
    Box box{};
    for (first_line_ = lines - 1; first_line_ >= 0; --first_line_) {
      box.high[first_line_] = tone_.max_bits;
      if (first_line_ == 0) best_.offer(best.bits, best.value);
      search(box, PerLine{});
      tail_bound_[first_line_] = best_.value + slack_;
    }
    best = best_;
    return boxes_left_ < 0 ? HUGE_VAL : tail_bound_[0];
  }

 private:
  static constexpr int most_sweeps = 60;
  /// A step of the ascent goes at most this share of the way to the SINR at which the powers are infinite.
  static constexpr double longest_step = 0.9;

  /// Some optimum has identical lines in order of falling bits. False if the box holds no such loading.
  bool order_identical_lines(Box& box) const {
    for (int n = first_line_; n < lines; ++n) {
      for (int m = n + 1; m < lines; ++m) {
        if (kinds_[m] != kinds_[n]) continue;
        box.high[m] = std::min(box.high[m], box.high[n]);
        box.low[n] = std::max(box.low[n], box.low[m]);
      }
      if (box.low[n] > box.high[n]) return false;
    }
    return true;
  }

  /// In the concave relaxation of a box, a line's priced bits are replaced by their chord against ln s.
  double chord_slope(Box const& box, int n) const {
    if (box.low[n] == box.high[n]) return 0;
    return tone_.bit_prices[n] * (box.high[n] - box.low[n]) / (log_sinr_for(box.high[n]) - log_sinr_for(box.low[n]));
  }

  double relaxed_value(Box const& box, Network const& point) const {
    double value = tone_.lagrangian(box.low, point);
    for (int n = 0; n < lines; ++n) {
      if (box.low[n] > 0) value += chord_slope(box, n) * (std::log(point.sinr(n)) - log_sinr_for(box.low[n]));
    }
    return value;
  }

  /// One sweep of coordinate ascent on the relaxation.
  void ascend(Box const& box, Network& point) const {
    for (int n = 0; n < lines; ++n) {
      if (box.low[n] == 0 || box.low[n] == box.high[n] || tone_.bit_prices[n] == 0) continue;
      double const least = sinr_for(box.low[n]);
      double const most = sinr_for(box.high[n]);
      // The best s solves (a - s w)^2 = c s.
      double const w = point.feedback(n);
      double const a = 1 + point.sinr(n) * w;
      double const c = point.marginal_cost(n) / chord_slope(box, n);
      double const root = 2 * a * a / (2 * a * w + c + std::sqrt(c * c + 4 * a * w * c));
      point.set_sinr(n, std::max(least, std::min({most, root, point.sinr(n) + longest_step / w})));
    }
  }

  /// A point near the relaxation's maximum, where the tangent is tightest. The ascent stops as soon as it is clear
  /// on which side of `to_beat` that maximum lies.
  Network touching_point(Box const& box, Network const& corner, PerLine sinrs, double to_beat) const {
    for (int n = 0; n < lines; ++n) {
      sinrs[n] = box.low[n] == 0 ? 0 : std::clamp(sinrs[n], sinr_for(box.low[n]), sinr_for(box.high[n]));
    }
    Network point = corner;
    while (!point.set_sinrs(sinrs)) {
      for (int n = 0; n < lines; ++n) sinrs[n] = std::max(sinr_for(box.low[n]), sinrs[n] / 2);
      point = corner;
    }
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      ascend(box, point);
      if (relaxed_value(box, point) > to_beat || Tangent(tone_, box, point).bound() <= to_beat) break;
    }
    // Lowering an SINR cancels digits, so the point is built again by raising them alone.
    for (int n = 0; n < lines; ++n) sinrs[n] = point.sinr(n);
    point = corner;
    return point.set_sinrs(sinrs) ? point : corner;
  }

  void search(Box box, PerLine sinrs) {
    if (--boxes_left_ < 0 || !order_identical_lines(box)) return;
    std::optional<Network> const corner = tone_.load(box.low);
    if (!corner) return;
    double const corner_value = tone_.lagrangian(box.low, *corner);
    best_.offer(box.low, corner_value);

    // By the first fact, no line gains more, or wants more bits, than it would with the others at their least.
    double on_gain = 0;
    double undecided_gain = 0;
    int undecided = -1;
    for (int n = lines - 1; n >= 0; --n) {
      Tone::Reply const reply = tone_.best_reply(*corner, n, box.low[n], box.low[n], box.high[n]);
      box.high[n] = reply.bits;
      if (box.low[n] > 0) {
        on_gain += reply.gain;
      } else if (box.high[n] > 0) {
        undecided_gain += reply.gain;
        undecided = n;
      }
    }
    if (undecided >= 0 && tail_bound_[undecided] > 0) undecided_gain = std::min(undecided_gain, tail_bound_[undecided]);
    double const to_beat = best_.value + slack_ - undecided_gain;
    if (corner_value + on_gain <= to_beat) return;

    Network const point = touching_point(box, *corner, sinrs, to_beat);
    Tangent const tangent(tone_, box, point);
    double const room = tangent.bound() - to_beat;
    if (room <= 0) return;
    for (int n = 0; n < lines; ++n) {
      sinrs[n] = point.sinr(n);
      if (box.low[n] == 0) continue;
      while (tangent.loss(n, box.low[n]) >= room) ++box.low[n];
      while (tangent.loss(n, box.high[n]) >= room) --box.high[n];
    }
    if (undecided >= 0) {
      split(box, undecided, 0, sinrs);
    } else {
      split_most_overstated(box, tangent, sinrs);
    }
  }

  void split_most_overstated(Box const& box, Tangent const& tangent, PerLine const& sinrs) {
    int line = -1;
    double most = -HUGE_VAL;
    for (int n = 0; n < lines; ++n) {
      if (box.low[n] == box.high[n]) continue;
      double const overstated = tangent.loss_at_sinr(n, sinrs[n]);
      if (line < 0 || overstated > most) {
        line = n;
        most = overstated;
      }
    }
    if (line < 0) return search(box, sinrs);  // Trimming has left one loading, which is yet to be valued.
    int const bits = static_cast<int>(std::log2(1 + sinrs[line]));
    split(box, line, std::clamp(bits, box.low[line], box.high[line] - 1), sinrs);
  }

  /// Searches the loadings in which line n has more than `bits`, and then the rest.
  void split(Box const& box, int n, int bits, PerLine const& sinrs) {
    Box more = box;
    more.low[n] = bits + 1;
    search(more, sinrs);
    Box fewer = box;
    fewer.high[n] = bits;
    search(fewer, sinrs);
  }

  Tone const& tone_;
  int const* kinds_;
  double slack_;
  long boxes_left_;
  int first_line_ = 0;  ///< The lines before it take no part in the present search.
  Incumbent best_;
  PerLine tail_bound_{};  ///< On the Lagrangian of the lines from n on, with the others silent; 0 until it is known.
};

}  // namespace reference
