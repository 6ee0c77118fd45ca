#pragma once

#include "tone/shannon/climb.hpp"
#include "tone/shannon/corner_bound.hpp"
#include "tone/shannon/tangent_bound.hpp"

namespace tonewise::tone::shannon {

/// Examines one box after another on one tone.
class BoxSearch {
 public:
  enum class Outcome { closed, split, too_small };

  /// A line's SNR is at most `snr` in one half, and at least that in the other.
  struct Split {
    int line = 0;
    double snr = 0;
    bool high_first = false;
  };

  KOKKOS_FUNCTION BoxSearch(Team const& team, Tone const& tone, Incumbent const& incumbent, device::Scratch scratch)
      : live(team, tone, scratch),
        box(scratch),
        best(incumbent),
        exposure_{scratch.take(tone.data.lines), scratch.take(tone.data.lines)},
        ratios_(scratch.take(tone.data.lines)),
        scratch_(scratch) {}

  KOKKOS_FUNCTION void start_at_root(double bound) {
    box.count = live.list_all(box.line);
    box.bound = bound;
    live.gather(box.line, box.count);
    live.group.each([&](int n) {
      box.lo[n] = live.floor[n];
      box.hi[n] = up * (live.weight[n] > 0 ? lesser(live.ceiling[n], live.cap[n] / live.noise[n]) : live.floor[n]);
      box.least_power[n] = 0;
      box.power[n] = box.most_power[n] = live.cap[n];
      box.nu[n] = live.weight[n];
    });
  }

  /// A box is dropped unless its bound is over this.
  KOKKOS_FUNCTION double bar() const { return best.value + allowance; }

  KOKKOS_FUNCTION Outcome examine() {
    if (!shrink()) return Outcome::closed;
    TangentBound tangents(live, box, exposure_, scratch_);
    double const bound = tangents.find(lesser(settled_share * allowance, most_settled));
    // With floors the tangent point is seldom quite feasible, but the corner always is.
    TONEWISE_ROLLED
    for (int start = 0; start < (live.group.any([&](int n) { return live.floor[n] > 0; }) ? 2 : 1); ++start) {
      // A choice between the rows themselves would keep a GPU from holding this search in registers.
      auto const power = [&](int n) { return (1 - start) * box.power[n] + start * box.least_power[n]; };
      climb(live, box.line, power, 0, best, tangents.rest);
    }
    lower_to(box.bound, bound);
    return box.bound <= bar() ? Outcome::closed : choose_split(tangents, bound);
  }

  LiveLines live;
  Box box;
  Incumbent best;
  double allowance = 0;
  Split split;

 private:
  /// The cuts are made again while they leave less than this share of the rates' ranges.
  static constexpr double worth_repeating = 0.85;
  static constexpr int stationary_rounds = 4;

  /// The tangent point has settled once its moves are worth this share of the allowance, and at most the second figure.
  static constexpr double settled_share = 0.1;
  static constexpr double most_settled = 1e-3;

  /// A rate's range is cut at this share of the way to the tangent point, but no nearer to an end than the second.
  static constexpr double cut_share = 0.7;
  static constexpr double least_half = 0.3;

  /// A range of fewer nats than this is little wider than the margins, and is not split.
  static constexpr double least_span = 1e-7;

  KOKKOS_FUNCTION double total_span() const {
    return live.sum(scratch_, [&](int n) { return box.span(n); });
  }

  /// Returns false if nothing in the box can be over the bar. Silence never is.
  KOKKOS_FUNCTION bool shrink() {
    for (double before = 0, after = -1; after < worth_repeating * before; after = total_span()) {
      box.gather(live, scratch_);
      before = total_span();
      if (box.count == 0 || !box.propagate(live)) return false;
      if (!CornerBound(live, box, scratch_).admits(bar(), exposure_.least, exposure_.most)) return false;
      if (!box.propagate(live)) return false;
      limit_exposure(live, box, exposure_, ratios_, scratch_);
      TONEWISE_ROLLED
      for (int round = 0; round < stationary_rounds; ++round) {
        cut_wasteful_powers(live, box, exposure_, scratch_);
        cut_timid_powers(live, box, exposure_, scratch_);
        if (!box.propagate(live)) return false;
      }
    }
    return true;
  }

  /// Splits the line whose term overstates most, or the widest if the terms do not explain the bound.
  KOKKOS_FUNCTION Outcome choose_split(TangentBound& tangents, double bound) {
    Group const& group = live.group;
    device::Scratch scratch = tangents.rest;
    Row span(scratch);
    Row place(scratch);
    group.each([&](int n) {
      double const snr = clamped(box.power[n] / tangents.interference[n], box.lo[n], box.hi[n]);
      span[n] = box.span(n);
      place[n] = log_one_plus((snr - box.lo[n]) / (1 + box.lo[n])) / span[n];
    });
    bool const explained = bound < infinity && 2 * group.sum([&](int n) { return tangents.blame[n]; }) >= bound - bar();
    split.line = group
                     .first_max(-infinity,
                                [&](int n) {
                                  return span[n] > least_span
                                             ? (explained ? tangents.blame[n] : live.weight[n] * span[n])
                                             : -infinity;
                                })
                     .index;
    if (split.line == device::Largest::none) return Outcome::too_small;
    double const wanted = group.broadcast(place, split.line);
    double const share = clamped(cut_share * wanted, least_half, 1 - least_half);
    split.snr = snr_after(group.broadcast(box.lo, split.line), share * group.broadcast(span, split.line));
    split.high_first = wanted > share;
    return Outcome::split;
  }

  Exposure exposure_;  ///< The corner bound borrows its matrices.
  double* ratios_;
  device::Scratch scratch_;
};

}  // namespace tonewise::tone::shannon
