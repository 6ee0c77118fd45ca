#include "balance/proving.hpp"

#include <algorithm>
#include <cmath>

namespace tonewise::balance {
namespace {

/// Up to here an exact sweep is quick, and a staged one would only add to it.
constexpr int most_lines_at_once = 20;

/// A depth-first search that is cut short proves little more than its root. So hard tones are proved in stages,
/// each to within the allowance that a fit of ln(boxes) against the gap closed says it can reach.
class Stages {
 public:
  /// `sweep` holds the root bounds.
  explicit Stages(tone::Sweep const& sweep) : root_(sweep.upper), closed_per_log_(root_.size()) {
    for (std::size_t k = 0; k < root_.size(); ++k) closed_per_log_[k] = 0.05 * (root_[k] - sweep.value[k]);
  }

  tone::BoundedLimits next(tone::Sweep const& sweep, double boxes_each) const {
    tone::BoundedLimits limits{root_, static_cast<std::int64_t>(3 * boxes_each)};
    for (std::size_t k = 0; k < root_.size(); ++k) {
      double const allowance = root_[k] - closed_per_log_[k] * std::log(boxes_each) - sweep.value[k];
      limits.allowance[k] = allowance > 0.1 * (root_[k] - sweep.value[k]) ? allowance : 0;
    }
    return limits;
  }

  void learn(tone::Sweep const& sweep, tone::BoundedLimits const& limits) {
    for (std::size_t k = 0; k < root_.size(); ++k) {
      if (sweep.boxes[k] == 0) continue;
      double const boxes = static_cast<double>(sweep.boxes[k]) * (sweep.boxes[k] >= limits.boxes ? 3 : 1);
      double const closed = root_[k] - sweep.value[k] - limits.allowance[k];
      closed_per_log_[k] = std::min(closed / std::log(boxes + 2), 1.5 * closed_per_log_[k]);
    }
  }

 private:
  std::vector<double> root_;
  std::vector<double> closed_per_log_;
};

int open_tones(tone::Sweep const& sweep) {
  int count = 0;
  for (std::size_t k = 0; k < sweep.upper.size(); ++k) count += sweep.upper[k] > sweep.value[k] + 1e-9 ? 1 : 0;
  return count;
}

bool search_in_stages(tone::Engine& engine, double most_boxes, tone::Sweep& sweep, tone::Watch const& watch) {
  Stages stages(sweep);
  for (double boxes_each = 16; open_tones(sweep) > 0; boxes_each = std::min(6 * boxes_each, 1e15)) {
    double const affordable = (most_boxes - static_cast<double>(sweep.candidates)) / open_tones(sweep);
    bool const last = most_boxes > 0 && affordable < 2 * boxes_each;
    if (last && affordable < std::max(boxes_each / 3, 4.0)) return false;
    tone::BoundedLimits const limits = stages.next(sweep, last ? affordable : boxes_each);
    if (!engine.search_bounded(sweep, limits, watch)) return false;
    if (last) break;
    stages.learn(sweep, limits);
  }
  return open_tones(sweep) == 0;
}

}  // namespace

bool tighten_proof(tone::Engine& engine, Goal const& goal, std::vector<double> const& duals, ProofPlan const& plan,
                   Run& run, tone::Sweep& sweep, std::optional<Proof>& best) {
  auto const record = [&] {
    Proof proof = goal.prove(duals, sweep);
    if (std::isfinite(proof.score) && (!best || proof.score < best->score)) best = std::move(proof);
    if (best) run.bound = goal.objective_of(best->score);
  };
  tone::Watch const watch = [&](double done) {
    if (plan.kind == ProofPlan::Kind::bounded) record();
    return run.proceed("proving the bound", done) || done >= 1;
  };
  // The root bounds are what any proof falls back on, so they may take a moment longer than the run is allowed.
  auto const bound_roots = [&] {
    double const grace_ends_s = run.elapsed_s() + 1;
    engine.search_bounded(sweep, {{}, 1}, [&](double done) {
      return watch(done) || !exec::ranks().any(run.elapsed_s() >= grace_ends_s);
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
    if (goal.model.lines > 8) bound_roots();
    exact = engine.search_bounded(sweep, {}, watch);
    if (!exact && goal.model.lines <= 8) bound_roots();
  } else {
    bound_roots();
    exact = run.proceed("proving the bound") && search_in_stages(engine, plan.most_boxes, sweep, watch);
  }
  record();
  run.sweeps += exact ? 1 : 0;
  run.candidates += sweep.candidates;
  return exact;
}

}  // namespace tonewise::balance
