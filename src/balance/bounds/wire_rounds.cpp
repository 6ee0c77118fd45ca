#include "balance/bounds/wire_rounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "balance/bounds/exact_probes.hpp"

namespace tonewise::balance {
namespace {

constexpr char const* wire_stage = "proving the bound";

/// The boxes of each tone in the round after the roots, and how many times more each later round has.
constexpr std::int64_t first_wire_boxes = 32;
constexpr std::int64_t wire_round_growth = 4;

/// A depth-first search that is cut short proves little more than its root. So a round asks each tone only to bring its
/// gap down to this share.
constexpr double aimed_gap_share = 0.5;

/// The rounds end when one of at least this many boxes in all has closed less than this share of the gap.
constexpr double least_telling_boxes = 1e6;
constexpr double least_wire_closed_share = 0.08;

class WireRounds {
 public:
  WireRounds(tone::Engine& engine, ProofAim const& aim, Run& run, tone::Sweep& sweep)
      : engine_(engine), aim_(aim), run_(run), sweep_(sweep) {}

  Closure prove(bool may_give_up) {
    // The roots are what any proof falls back on.
    search(1, 0, [&](double /*done*/) { return run_.proceed_in_grace(wire_stage, bound_grace_s); });
    tone::Watch const watch = [&](double done) { return run_.proceed(wire_stage, done); };
    for (std::int64_t boxes = first_wire_boxes; goes_on(); boxes *= wire_round_growth) {
      double const gap = whole_gap();
      double const spent = search(boxes, 0, watch);
      if (goes_on()) search(boxes, aimed_gap_share, watch);
      if (may_give_up && spent >= least_telling_boxes && whole_gap() > (1 - least_wire_closed_share) * gap) break;
    }
    if (!any_over(0)) return Closure::exact;
    return any_over(aim_.allowance) ? Closure::open : Closure::within_allowance;
  }

 private:
  double whole_gap() const { return gap_of(sweep_, sweep_.best.tone); }

  bool any_over(double allowance) const {
    return std::any_of(sweep_.best.tone.begin(), sweep_.best.tone.end(),
                       [&](int k) { return sweep_.upper[k] > sweep_.value[k] + allowance; });
  }

  bool goes_on() { return !aim_.reached() && any_over(aim_.allowance) && run_.proceed(wire_stage); }

  /// Tries to bring each tone's gap down to this share of itself, or to the allowance. Returns the boxes that it took.
  double search(std::int64_t boxes, double gap_share, tone::Watch const& watch) {
    tone::BoundedLimits limits{{}, boxes};
    for (int const k : sweep_.best.tone)
      limits.allowance.push_back(std::max(aim_.allowance, gap_share * (sweep_.upper[k] - sweep_.value[k])));
    std::vector<double> const before = sweep_.upper;
    engine_.search_bounded(sweep_, limits, watch);
    for (int const k : sweep_.best.tone) {
      if (sweep_.upper[k] < before[k]) sweep_.trees[k] = nullptr;
    }
    return std::accumulate(sweep_.boxes.begin(), sweep_.boxes.end(), 0.0);
  }

  tone::Engine& engine_;
  ProofAim const& aim_;
  Run& run_;
  tone::Sweep& sweep_;
};

}  // namespace

Closure prove_on_wires(tone::Engine& engine, ProofAim const& aim, bool may_give_up, Run& run, tone::Sweep& sweep) {
  return WireRounds(engine, aim, run, sweep).prove(may_give_up);
}

}  // namespace tonewise::balance
