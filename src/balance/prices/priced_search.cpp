#include "balance/prices/priced_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "balance/prices/column_generation.hpp"
#include "balance/rounding/rounding.hpp"

namespace tonewise::balance {
namespace {

constexpr int most_sweeps = 60;
constexpr int most_effort = 6;

/// One goal, from the first prices to the best answer and proof.
class PricedSearch {
 public:
  /// If `decisive` is given, the search is there to tell on which side of that score the optimum lies.
  PricedSearch(tone::Engine& engine, Pool& pool, Goal const& goal, ProofPlan const& plan, Run& run,
               std::optional<double> decisive = {})
      : engine_(engine),
        pool_(pool),
        goal_(goal),
        plan_(plan),
        run_(run),
        decisive_(decisive),
        tolerance_(run.options().tolerance),
        pricing_(engine, pool, goal, run) {}

  void search() {
    double precision = std::clamp(tolerance_, 1e-9, 1e-3) * 0.03;
    for (int sweeps = 0; sweeps < most_sweeps; ++sweeps) {
      if (!pricing_.settle(precision)) run_.give_up();
      if (pricing_.value() < goal_.least_score() && goal_.has_targets()) return;
      round(0);
      // Before a proof that may use up the time, or never come.
      if (goal_.model.lines > 8 || plan_.kind == ProofPlan::Kind::none) round_up_to(2, within(0.3));
      if (plan_.kind == ProofPlan::Kind::none) return;
      tone::Sweep sweep(goal_.model, pricing_.prices(), pool_.best(pricing_.prices()));
      bool const exact = tighten_proof(engine_, goal_, pricing_.duals(), plan_, run_, sweep, proof);
      if (!exact || finished()) return;
      pool_.add(sweep.best);
      // The least bound lies between the mix's value and the proof. Once they meet, only the answer can improve.
      bool const met = swept_gain(sweep) <= std::max(precision * std::abs(pricing_.value()), noise());
      round_up_to(met ? most_effort : 2, ceiling());
      if (finished() || (met && (precision < 1e-8 || !close_to(pricing_.value())))) return;
      if (met) precision /= 16;
      effort_ = 1;
    }
    run_.give_up();
  }

  bool meets_targets() const { return answer && answer->merit.shortfall == 0; }

  std::optional<Answer> answer;
  std::optional<Proof> proof;

 private:
  double noise() const { return 1e-8 * goal_.model.tones * goal_.score_per_reward; }

  /// What the exact sweep found beyond the latest mix, as a score.
  double swept_gain(tone::Sweep const& sweep) const {
    double gain = 0;
    for (int k = 0; k < goal_.model.tones; ++k) {
      gain += sweep.value[k] - lagrangian(sweep.prices, pricing_.mixed().bits_of(k), pricing_.mixed().power_of(k));
    }
    return gain * goal_.score_per_reward;
  }

  /// Whether a bound this low would end the search.
  bool close_to(double bound) const {
    if (!meets_targets()) return false;
    if (decisive_ && answer->merit.score >= *decisive_) return true;
    if (decisive_ && bound >= *decisive_) return false;
    return goal_.relative_gap(answer->merit.score, bound) <= tolerance_;
  }

  bool finished() const { return proof && close_to(proof->score); }

  /// The most that whole loadings could score under the mix's value.
  double ceiling() const {
    double const value = pricing_.value() + noise();
    double step = HUGE_VAL;
    double level = 0;
    for (double const weight : goal_.weight) {
      if (weight == 0) continue;
      step = std::min(step, weight);
      level = std::max(level, std::floor(value * weight) / weight);
    }
    if (goal_.objective == Objective::max_min) return level;
    auto const whole = [&](double weight) { return std::remainder(weight, step) == 0; };
    bool const stepped = std::isfinite(step) && std::all_of(goal_.weight.begin(), goal_.weight.end(), whole);
    return stepped ? std::floor(value / step) * step : value - 2 * noise();
  }

  /// A score within this share of the tolerance from the mix's, past which more rounding is not worth its time.
  double within(double share) const {
    return decisive_ ? ceiling()
                     : std::min(ceiling(), pricing_.value() - share * tolerance_ * std::abs(pricing_.value()));
  }

  void round(int effort) {
    round_to_limits(engine_, pool_, goal_, pricing_.duals(), pricing_.mixed(), effort, within(0.1), run_, answer);
    if (meets_targets() && !decisive_) run_.objective = goal_.objective_of(answer->merit.score);
  }

  void round_up_to(int last_effort, double score) {
    auto const there = [&] { return finished() || (meets_targets() && answer->merit.score >= score); };
    for (; effort_ <= last_effort && !there() && run_.proceed("rounding"); ++effort_) round(effort_);
  }

  tone::Engine& engine_;
  Pool& pool_;
  Goal const& goal_;
  ProofPlan const& plan_;
  Run& run_;
  std::optional<double> decisive_;
  double tolerance_;
  Pricing pricing_;
  int effort_ = 1;
};

}  // namespace

Outcome balance_by_prices(tone::Engine& engine, Pool& pool, Goal const& goal, ProofPlan const& plan, Run& run) {
  PricedSearch first(engine, pool, goal, plan, run);
  first.search();
  if (first.meets_targets()) return {std::move(first.answer->allocation.tones), true, std::move(first.proof), {}};

  // The largest share of the targets that can be met is either a proof against them or a way to meet them.
  Goal const share_goal = goal.share_of_targets();
  PricedSearch share(engine, pool, share_goal, plan, run, 1.0);
  share.search();
  run.bound.reset();
  Answer closest{share.answer->allocation, goal.merit(share.answer->allocation.totals)};
  if (share.proof && share.proof->score < 1)
    return {std::move(closest.allocation.tones), true, {}, std::move(share.proof)};
  if (closest.merit.shortfall > 0) return {std::move(closest.allocation.tones), true, std::move(first.proof), {}};

  pool.add(closest.allocation.tones);
  PricedSearch second(engine, pool, goal, plan, run);
  second.answer = std::move(closest);
  second.proof = std::move(first.proof);
  second.search();
  return {std::move(second.answer->allocation.tones), true, std::move(second.proof), {}};
}

}  // namespace tonewise::balance
