#include "balance/bounds/proving.hpp"

#include <algorithm>
#include <cmath>

#include "balance/bounds/rounds.hpp"

namespace tonewise::balance {
namespace {

/// The root bounds are what a small binder's proof falls back on, so they may take this much longer than the run is
/// allowed.
constexpr double root_grace_s = 1;

/// An exact search of a larger one stops at this share of the time limit, so that rounds can bound the tones it left.
constexpr double exact_time_share = 0.85;

/// The tones together need not be bounded more closely than this share of the tolerance.
constexpr double allowance_share = 0.4;

}  // namespace

bool in_rounds(ProofPlan const& plan, int lines) {
  return plan.kind == ProofPlan::Kind::bounded && (plan.may_give_up || lines > most_lines_at_once);
}

double tone_allowance(PricedGoal const& goal, double score, double tolerance) {
  return allowance_share * tolerance * std::abs(score) / goal.score_per_reward / goal.model.tones;
}

void record_proof(PricedGoal const& goal, std::vector<double> const& duals, tone::Sweep const& sweep, Run& run,
                  std::optional<Proof>& best) {
  Proof proof = goal.prove(duals, sweep);
  if (std::isfinite(proof.score) && (!best || proof.score < best->score)) best = std::move(proof);
  if (best) run.bound = goal.objective_of(best->score);
}

bool tighten_proof(tone::Engine& engine, PricedGoal const& goal, std::vector<double> const& duals,
                   ProofPlan const& plan, Run& run, tone::Sweep& sweep, std::optional<Proof>& best) {
  auto const record = [&] { record_proof(goal, duals, sweep, run, best); };
  bool const small = goal.model.lines <= most_lines_in_a_moment && !plan.may_give_up;
  double time_share = small || plan.kind == ProofPlan::Kind::exhaustive ? 1 : exact_time_share;
  tone::Watch const watch = [&](double done) {
    if (plan.kind == ProofPlan::Kind::bounded) record();
    return run.proceed_until(time_share, "proving the bound", done) || done >= 1;
  };

  bool exact = false;
  record();
  if (!in_rounds(plan, goal.model.lines) && run.proceed("proving the bound")) {
    bool const enumerate = plan.kind == ProofPlan::Kind::exhaustive;
    exact = !enumerate || engine.search_exhaustive(sweep, plan.precision, watch);
    // Single precision only proposes loadings. From those, the bounded search is the quickest proof in double.
    if (exact && (!enumerate || plan.precision == Precision::single_precision))
      exact = engine.search_bounded(sweep, {}, watch);
  }
  time_share = 1;
  if (!exact && small) {
    double const grace_ends_s = run.elapsed_s() + root_grace_s;
    tone::BoundedLimits roots_only;
    roots_only.boxes = 1;
    engine.search_bounded(sweep, roots_only, [&](double done) {
      return watch(done) || !run.context().ranks.any(run.elapsed_s() >= grace_ends_s);
    });
  } else if (!exact) {
    ProofRounds rounds(engine, run, sweep);
    while (rounds.advance(sweep, 0, watch)) record();
  }
  record();
  run.sweeps += exact ? 1 : 0;
  run.candidates += sweep.candidates;
  return exact;
}

}  // namespace tonewise::balance
