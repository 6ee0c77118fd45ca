#include "balance/bounds/proving.hpp"

#include <algorithm>
#include <cmath>

namespace tonewise::balance {
namespace {

/// The first stage plans this many boxes for each tone, and each later one this many times more.
constexpr double first_boxes = 16;
constexpr double stage_growth = 6;
constexpr double most_stage_boxes = 1e15;

/// A tone is stopped at this many times the boxes planned for it, and is then taken to need as many times more.
constexpr double overrun = 3;

/// A last stage is not begun with fewer boxes than this for each tone.
constexpr double least_last_boxes = 4;

// Shares of a tone's gap at the root. Each factor e in boxes is first guessed to close the first, and is never taken to
// close less than the second. An allowance under the third is dropped, and the tone is searched exactly.
constexpr double first_closed_share = 0.05;
constexpr double least_closed_share = 0.03;
constexpr double least_allowance_share = 0.1;

/// One stage may raise the fitted rate of closing by at most this factor.
constexpr double most_fit_growth = 1.5;

/// The root bounds are what any proof falls back on, so they may take this much longer than the run is allowed.
constexpr double root_grace_s = 1;

/// A depth-first search that is cut short proves little more than its root. So hard tones are proved in stages,
/// each to within the allowance that a fit of ln(boxes) against the gap closed says it can reach.
class Stages {
 public:
  /// The sweep must hold the bounds at the roots.
  explicit Stages(tone::Sweep const& sweep) {
    for (std::size_t k = 0; k < sweep.upper.size(); ++k) {
      double const gap = sweep.upper[k] - sweep.value[k];
      tones_.push_back({sweep.upper[k], first_closed_share * gap, gap > 0});
    }
  }

  double open_tones() const {
    return static_cast<double>(std::count_if(tones_.begin(), tones_.end(), [](Tone const& tone) { return tone.open; }));
  }

  tone::BoundedLimits next(tone::Sweep const& sweep, double boxes_each) const {
    tone::BoundedLimits limits{{}, static_cast<std::int64_t>(overrun * boxes_each)};
    for (std::size_t k = 0; k < tones_.size(); ++k) {
      double const gap = tones_[k].root - sweep.value[k];
      double const allowance = gap - tones_[k].closed_per_log * std::log(boxes_each);
      limits.allowance.push_back(!tones_[k].open ? HUGE_VAL
                                                 : (allowance > least_allowance_share * gap ? allowance : 0));
    }
    return limits;
  }

  void learn(tone::Sweep const& sweep, tone::BoundedLimits const& limits) {
    for (std::size_t k = 0; k < tones_.size(); ++k) {
      Tone& tone = tones_[k];
      bool const finished = sweep.boxes[k] < limits.boxes;
      // Bound and value are not compared, since rounding can keep them apart for ever.
      if (finished && limits.allowance[k] == 0) tone.open = false;
      if (!tone.open) continue;
      double const boxes = static_cast<double>(sweep.boxes[k]) * (finished ? 1 : overrun);
      double const gap = tone.root - sweep.value[k];
      double const fit = sweep.boxes[k] > 0 ? (gap - limits.allowance[k]) / std::log(boxes + 2) : HUGE_VAL;
      // A better loading can make the fit negative. The floor brings every allowance to 0 in the end.
      tone.closed_per_log = std::max(std::min(fit, most_fit_growth * tone.closed_per_log), least_closed_share * gap);
    }
  }

 private:
  struct Tone {
    double root;
    double closed_per_log;
    bool open;
  };

  std::vector<Tone> tones_;
};

bool search_in_stages(tone::Engine& engine, double most_boxes, tone::Sweep& sweep, tone::Watch const& watch) {
  Stages stages(sweep);
  for (double boxes_each = first_boxes; stages.open_tones() > 0;
       boxes_each = std::min(stage_growth * boxes_each, most_stage_boxes)) {
    double const affordable = (most_boxes - static_cast<double>(sweep.candidates)) / stages.open_tones();
    bool const last = most_boxes > 0 && affordable < 2 * boxes_each;
    if (!watch(0) || (last && affordable < std::max(boxes_each / overrun, least_last_boxes))) return false;
    tone::BoundedLimits const limits = stages.next(sweep, last ? affordable : boxes_each);
    if (!engine.search_bounded(sweep, limits, watch)) return false;
    stages.learn(sweep, limits);
    if (last) break;
  }
  return stages.open_tones() == 0;
}

}  // namespace

bool tighten_proof(tone::Engine& engine, PricedGoal const& goal, std::vector<double> const& duals,
                   ProofPlan const& plan, Run& run, tone::Sweep& sweep, std::optional<Proof>& best) {
  auto const record = [&] {
    Proof proof = goal.prove(duals, sweep);
    if (std::isfinite(proof.score) && (!best || proof.score < best->score)) best = std::move(proof);
    if (best) run.bound = goal.objective_of(best->score);
  };
  tone::Watch const watch = [&](double done) {
    if (plan.kind == ProofPlan::Kind::bounded) record();
    return run.proceed("proving the bound", done) || done >= 1;
  };
  auto const bound_roots = [&] {
    double const grace_ends_s = run.elapsed_s() + root_grace_s;
    tone::BoundedLimits roots_only;
    roots_only.boxes = 1;
    engine.search_bounded(sweep, roots_only, [&](double done) {
      return watch(done) || !run.context().ranks.any(run.elapsed_s() >= grace_ends_s);
    });
  };

  bool exact = false;
  record();
  if (!run.proceed("proving the bound")) {
    bound_roots();
  } else if (plan.kind == ProofPlan::Kind::exhaustive) {
    exact = engine.search_exhaustive(sweep, plan.precision, watch);
    // Single precision only proposes loadings. From those, the bounded search is the quickest proof in double.
    if (exact && plan.precision == Precision::single_precision) exact = engine.search_bounded(sweep, {}, watch);
    if (!exact) bound_roots();
  } else if (goal.model.lines <= most_lines_at_once && plan.most_boxes == 0) {
    if (goal.model.lines > most_lines_in_a_moment) bound_roots();
    exact = engine.search_bounded(sweep, {}, watch);
    if (!exact && goal.model.lines <= most_lines_in_a_moment) bound_roots();
  } else {
    bound_roots();
    exact = search_in_stages(engine, plan.most_boxes, sweep, watch);
  }
  record();
  run.sweeps += exact ? 1 : 0;
  run.candidates += sweep.candidates;
  return exact;
}

}  // namespace tonewise::balance
