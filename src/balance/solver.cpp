#include "balance/solver.hpp"

#include <fmt/format.h>

#include "balance/finish.hpp"
#include "balance/heuristics/heuristics.hpp"
#include "balance/tiers/tiers.hpp"
#include "device/runtime.hpp"
#include "problem/alone.hpp"
#include "problem/limits.hpp"
#include "problem/wires.hpp"
#include "tonewise/tonewise.hpp"

namespace tonewise {
namespace balance {
namespace {

std::variant<Pool, ShannonPool> pool_for(tone::Model const& model) {
  if (is_continuous(model.problem)) return ShannonPool(model);
  return Pool(model);
}

void check_fairness_is_possible(Problem const& problem) {
  for (std::size_t n = 0; n < problem.lines.size() && problem.objective == Objective::proportional_fair; ++n) {
    if (problem.lines[n].weight == 0 || bits_alone(problem, n) > least_fair_bits) continue;
    throw InputError(fmt::format(
        "the proportional-fair objective needs a rate on every line with a weight, and {} can carry nothing even "
        "alone. Give it a weight of 0",
        problem.lines[n].name.empty() ? fmt::format("lines[{}]", n) : fmt::format("line '{}'", problem.lines[n].name)));
  }
}

Solution pursue_objective(Problem const& problem, Run& run) {
  bool const by_prices = goes_by_prices(run.options().algorithm);
  if (by_prices && problem.objective == Objective::max_margin) return widen_margin(problem, run);
  Solver solver(problem, run.options(), run.context());
  if (by_prices && problem.objective == Objective::most_served) return serve_most(solver, run);
  // The other algorithms take tiers as plain targets, and the objective is only measured.
  Goal const goal(problem);
  Goal pursued = goal;
  if (is_for_tiers(goal.objective)) pursued.objective = Objective::weighted_sum;
  return solver.conclude(goal, solver.search({solver.model(), pursued}, run), run);
}

}  // namespace

Plan validated_plan(Problem const& problem, Options const& options, device::Context const& context) {
  validate(problem);
  validate(options);
  check_fairness_is_possible(problem);
  return make_plan(problem, options, context, is_precoded(problem));
}

Solver::Solver(Problem const& problem, Options const& options, device::Context const& context)
    : plan_(validated_plan(problem, options, context)),
      model_(problem),
      engine_(model_, plan_.engine, context),
      pool_(pool_for(model_)) {}

Claim Solver::search(PricedGoal const& goal, Run& run) {
  switch (plan_.algorithm) {
    case Algorithm::iwf: return iterative_water_filling(engine_, goal, run);
    case Algorithm::mipb: return incremental_power_balancing(engine_, goal, run);
    case Algorithm::dsb: return balance_continuously(engine_, goal, tone::Spectra::Method::dsb, run);
    case Algorithm::scale: return balance_continuously(engine_, goal, tone::Spectra::Method::scale, run);
    case Algorithm::wmmse: return balance_continuously(engine_, goal, tone::Spectra::Method::wmmse, run);
    case Algorithm::static_spectra: return flat_spectra(model_);
    default:
      return std::visit([&](auto& pool) { return balance_by_prices(engine_, pool, goal, plan_.proof, run); }, pool_);
  }
}

Solution Solver::solve(PricedGoal const& goal, Run& run) { return conclude(goal, search(goal, run), run); }

Solution Solver::conclude(Goal const& goal, Claim claim, Run& run) {
  return finish(engine_, goal, std::move(claim), plan_.algorithm, run);
}

Reach Solver::reach(std::vector<double> const& targets, bool prove, Run& run) {
  PricedGoal const goal(model_, Goal(model_.problem, Objective::max_min, {}, targets).share_of_targets());
  ProofPlan const plan = prove ? plan_.proof : ProofPlan{};
  return std::visit([&](auto& pool) { return reach_by_prices(engine_, pool, goal, plan, run); }, pool_);
}

void Solver::improve(Goal const& goal, Allocation& allocation, Run& run) {
  std::visit([&](auto& pool) { improve_by_prices(engine_, pool, {model_, goal}, allocation, run); }, pool_);
}

Solution solve(Problem const& problem, Options const& options, device::Context const& context,
               certificate::Evidence* evidence) {
  device::start();
  Run run(options, context);
  Solution solution = pursue_objective(problem, run);
  if (evidence != nullptr) *evidence = std::move(run.evidence);
  return solution;
}

Solution as_libraries_give(Solution solution, Problem const& problem, double tolerance) {
  if (!solution.gap || !solution.rounded_bound) return solution;
  double const gap = Goal(problem).relative_gap(solution.objective, *solution.bound);
  if (gap <= tolerance) solution.gap = gap;
  return solution;
}

}  // namespace balance

Solution solve(Problem const& problem, Options const& options) {
  device::Context context;
  context.on_progress = options.on_progress;
  context.cancelled = options.cancelled;
  return balance::as_libraries_give(balance::solve(problem, options, context), problem, options.tolerance);
}

}  // namespace tonewise
