#include "balance/final_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "problem/spectra.hpp"

namespace tonewise::balance {
namespace {

[[noreturn]] void fail(std::string const& what) {
  throw std::logic_error("internal error: the answer failed its final check, and was withheld: " + what);
}

/// Leaves some room, so that a sum in another order is within the budget too.
bool clear_of_limits(tone::Model const& model, Allocation const& allocation) {
  auto const& power = allocation.tones.power_w;
  for (int n = 0; n < model.lines; ++n) {
    if (allocation.totals.power_w[n] > model.problem.lines[n].power_budget_w * (1 - 1e-13)) return false;
  }
  return std::equal(power.begin(), power.end(), model.cap_w.begin(), std::less_equal<>()) &&
         std::count(allocation.tones.feasible.begin(), allocation.tones.feasible.end(), 0) == 0;
}

/// Powers that sit on a limit may be over it by rounding.
Allocation clipped(tone::Model const& model, Loadings tones) {
  for (std::size_t i = 0; i < tones.power_w.size(); ++i) tones.power_w[i] = std::min(tones.power_w[i], model.cap_w[i]);
  Totals const totals = Allocation(tones).totals;
  for (int n = 0; n < model.lines; ++n) {
    double const ratio = model.problem.lines[n].power_budget_w / totals.power_w[n];
    for (int k = 0; k < model.tones && ratio < 1; ++k) tones.power_of(k)[n] *= ratio * (1 - 1e-12);
  }
  return Allocation(std::move(tones));
}

/// Where the limits allow, with a trace of headroom, so that no one's rounding finds an SINR short.
Allocation with_final_powers(tone::Engine& engine, Outcome& outcome) {
  if (outcome.least_powers) {
    engine.least_powers(outcome.tones, 1e-13);
    Allocation padded(outcome.tones);
    if (clear_of_limits(engine.model(), padded)) return padded;
    engine.least_powers(outcome.tones);
  }
  return clipped(engine.model(), std::move(outcome.tones));
}

void check_constraints(Problem const& problem, Allocation const& allocation) {
  std::size_t const lines = problem.lines.size();
  std::vector<double> const& power = allocation.tones.power_w;
  std::vector<int> const carried = bits_carried(problem, power);
  for (std::size_t i = 0; i < power.size(); ++i) {
    bool const masked = power[i] >= 0 && (problem.mask_w.empty() || power[i] <= problem.mask_w[i]);
    if (!masked || allocation.tones.bits[i] > carried[i]) {
      fail(fmt::format("line {} on tone {} has {} W for {} bits", i % lines, i / lines, power[i],
                       allocation.tones.bits[i]));
    }
  }
  for (std::size_t n = 0; n < lines; ++n) {
    if (!(allocation.totals.power_w[n] <= problem.lines[n].power_budget_w))
      fail(fmt::format("line {} is over budget", n));
  }
}

}  // namespace

Solution final_check(tone::Engine& engine, Goal const& goal, Outcome outcome, Algorithm algorithm, Run const& run) {
  Allocation allocation = with_final_powers(engine, outcome);
  check_constraints(goal.model.problem, allocation);
  Merit const merit = goal.merit(allocation.totals);

  Solution solution;
  solution.algorithm = algorithm;
  solution.stop = run.stop;
  solution.objective = goal.objective_of(merit.score);
  if (merit.shortfall > 0) {
    solution.status = outcome.conflict ? Status::infeasible : Status::not_found;
    if (outcome.conflict) solution.target_share_bound = outcome.conflict->score;
  } else if (outcome.conflict || (outcome.proof && outcome.proof->score < merit.score)) {
    fail("it is better than its own bound");
  } else if (outcome.proof) {
    solution.gap = goal.relative_gap(merit.score, outcome.proof->score);
    if (*solution.gap <= run.options().tolerance) solution.status = Status::certified;
  }
  if (outcome.proof) solution.bound = goal.objective_of(outcome.proof->score);
  // Finishing early is no matter once the answer is certified.
  if (solution.status == Status::certified && solution.stop != Stop::cancelled) solution.stop = Stop::converged;

  std::optional<Proof> const& prices = outcome.conflict ? outcome.conflict : outcome.proof;
  for (int n = 0; n < goal.model.lines; ++n) {
    solution.lines.push_back({allocation.totals.bits[n], allocation.totals.power_w[n],
                              prices ? prices->power_price[n] : 0, prices ? prices->rate_price[n] : 0});
  }
  solution.bits.assign(allocation.tones.bits.begin(), allocation.tones.bits.end());
  solution.power_w = std::move(allocation.tones.power_w);
  solution.sweeps = run.sweeps;
  solution.candidates = run.candidates;
  solution.communication_s = run.communication_s();
  solution.solve_s = run.elapsed_s();
  return solution;
}

}  // namespace tonewise::balance
