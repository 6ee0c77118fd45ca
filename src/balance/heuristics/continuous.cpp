// DSB and SCALE differ only in their step, which is in tone/spectra.cpp.

#include <algorithm>
#include <cmath>
#include <random>

#include "balance/heuristics/heuristics.hpp"
#include "balance/rounding/rounding.hpp"
#include "problem/spectra.hpp"
#include "support/dense.hpp"

namespace tonewise::balance {
namespace {

constexpr int most_steps = 1500;
constexpr int steps_per_look = 12;
constexpr int refill_rounds = 6;
constexpr int most_attempts = 6;

/// Flat spectra, roughened, or identical lines would stay identical even where they had better take turns.
std::vector<double> rough_start(Problem const& problem) {
  std::vector<double> power = static_spectra(problem);
  std::mt19937 random(1);
  for (double& watts : power) watts *= 1 - 0.5 * static_cast<double>(random()) / 0x1p32;
  return power;
}

class ContinuousSearch {
 public:
  ContinuousSearch(tone::Engine& engine, Goal const& goal, tone::Spectra::Method method, Run& run)
      : engine_(engine),
        goal_(goal),
        method_(method),
        run_(run),
        spectra_(engine, rough_start(goal.model.problem)),
        weights_(goal.prices(goal.first_duals).per_bit),
        aim_(goal.target.begin(), goal.target.end()) {}

  /// False if it ran out of steps or time.
  bool converge() {
    double earlier = 0;
    for (int step = 1; step <= most_steps; ++step) {
      last_ = spectra_.step(method_, weights_);
      bool const on_target = steer_weights(last_.bits);
      if (!run_.proceed("balancing", 0, 0.6)) return false;
      if (step % steps_per_look != 0) continue;
      double const now = dot(last_.bits, goal_.reward_per_bit);
      if (on_target && std::abs(now - earlier) <= 1e-4 * now) return true;
      earlier = now;
    }
    return false;
  }

  /// Rounds down, and adds the bits that pay at prices which are scaled until the budgets are about met.
  void round(std::optional<Answer>& best) {
    duals.assign(goal_.rows(), 0);
    for (auto const& group : goal_.groups) {
      for (int const n : group) {
        auto const size = static_cast<double>(group.size());
        duals[goal_.power_row[n]] += last_.per_watt[n] / goal_.usage_per_watt[n] / size;
        if (goal_.rate_row[n] >= 0) duals[goal_.rate_row[n]] += (weights_[n] - goal_.reward_per_bit[n]) / size;
      }
    }
    std::vector<double> power = spectra_.power_w();
    for (double& watts : power) watts = std::max(watts, 0.0);
    Loadings const floor = loadings_carried(goal_.model, std::move(power));
    Loadings refilled = floor;
    for (int round = 0; round < refill_rounds && (round == 0 || run_.proceed("rounding", 0, 0.8)); ++round) {
      if (round > 0) steer_duals(refilled);
      refilled = floor;
      engine_.improve(goal_.prices(duals), tone::Effort::raise, refilled);
    }
    round_to_limits(engine_, Pool(goal_.model), goal_, duals, refilled, goal_.model.lines > 32 ? 0 : 1, HUGE_VAL, run_,
                    best);
  }

  /// Whole bits carry less than fractional ones, so lines that fell short aim higher.
  void aim_higher(Totals const& reached) {
    for (int n = 0; n < goal_.model.lines; ++n) {
      auto const missing = static_cast<double>(goal_.target[n] - reached.bits[n]);
      if (missing > 0) aim_[n] += missing + 0.01 * static_cast<double>(goal_.target[n]);
    }
  }

  std::vector<double> duals;

 private:
  /// Raises the weights of lines under their aim, and lowers the others'. True if none needs to move.
  bool steer_weights(std::vector<double> const& bits) {
    bool settled = true;
    for (int n = 0; n < goal_.model.lines; ++n) {
      if (aim_[n] == 0) continue;
      double const missing = 1 - bits[n] / aim_[n];
      double const least = std::max(goal_.reward_per_bit[n], 1e-9);
      weights_[n] = std::clamp(weights_[n] * std::exp(std::clamp(missing, -0.3, 0.3)), least, 1e6);
      settled = settled && (std::abs(missing) < 5e-3 || weights_[n] == least || weights_[n] == 1e6);
    }
    return settled;
  }

  void steer_duals(Loadings const& refilled) {
    std::vector<double> usage(goal_.rows());
    for (int k = 0; k < refilled.size(); ++k) goal_.column(refilled.bits_of(k), refilled.power_of(k), usage.data());
    for (auto const& group : goal_.groups) {
      int const row = goal_.power_row[group.front()];
      double const spent = usage[row] / goal_.limit[row];
      if (spent > 1) duals[row] = std::max(duals[row], 0.01 * goal_.dual_scale[row]);
      duals[row] *= std::clamp(spent, 0.5, 2.0);
      int const rate_row = goal_.rate_row[group.front()];
      if (rate_row >= 0)
        duals[rate_row] *= std::clamp(goal_.limit[rate_row] / std::min(usage[rate_row], -1.0), 0.7, 1.4);
    }
  }

  tone::Engine& engine_;
  Goal const& goal_;
  tone::Spectra::Method method_;
  Run& run_;
  tone::Spectra spectra_;
  std::vector<double> weights_;
  std::vector<double> aim_;  ///< The targets for the fractional rates.
  tone::Spectra::Step last_;
};

}  // namespace

Outcome balance_continuously(tone::Engine& engine, Goal const& goal, tone::Spectra::Method method,
                             ProofPlan const& plan, Run& run) {
  Goal const summed(goal.model, Objective::weighted_sum, goal.weight, goal.target);
  ContinuousSearch search(engine, summed, method, run);
  std::optional<Answer> best;
  bool converged = false;
  for (int attempt = 1;; ++attempt) {
    converged = search.converge();
    search.round(best);
    if (best->merit.shortfall == 0 || attempt == most_attempts || !run.proceed("balancing", 0, 0.6)) break;
    search.aim_higher(best->allocation.totals);
  }
  if (!converged) run.give_up();
  Outcome outcome{std::move(best->allocation.tones)};
  if (plan.kind != ProofPlan::Kind::none && goal.objective == Objective::weighted_sum) {
    if (best->merit.shortfall == 0) run.objective = best->merit.score;
    tone::Sweep sweep(goal.model, summed.prices(search.duals), outcome.tones);
    tighten_proof(engine, summed, search.duals, plan, run, sweep, outcome.proof);
  }
  return outcome;
}

}  // namespace tonewise::balance
