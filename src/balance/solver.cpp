#include "balance/solver.hpp"

#include "balance/finish.hpp"
#include "balance/heuristics/heuristics.hpp"
#include "balance/prices/priced_search.hpp"
#include "device/runtime.hpp"
#include "problem/limits.hpp"
#include "problem/wires.hpp"
#include "tonewise/tonewise.hpp"

namespace tonewise {
namespace balance {
namespace {

Plan validated_plan(Problem const& problem, Options const& options, device::Context const& context) {
  validate(problem);
  validate(options);
  return make_plan(problem, options, context, is_precoded(problem));
}

}  // namespace

Solver::Solver(Problem const& problem, Options const& options, device::Context const& context)
    : plan_(validated_plan(problem, options, context)),
      model_(problem),
      engine_(model_, plan_.engine, context),
      pool_(model_) {}

Claim Solver::search(PricedGoal const& goal, Run& run) {
  switch (plan_.algorithm) {
    case Algorithm::iwf: return iterative_water_filling(engine_, goal, run);
    case Algorithm::mipb: return incremental_power_balancing(engine_, goal, run);
    case Algorithm::dsb: return balance_continuously(engine_, goal, tone::Spectra::Method::dsb, run);
    case Algorithm::scale: return balance_continuously(engine_, goal, tone::Spectra::Method::scale, run);
    case Algorithm::static_spectra: return flat_spectra(model_);
    default: return balance_by_prices(engine_, pool_, goal, plan_.proof, run);
  }
}

Solution Solver::solve(PricedGoal const& goal, Run& run) {
  Claim claim = search(goal, run);
  std::optional<Proof>& proof = claim.conflict ? claim.conflict : claim.proof;
  evidence_ = proof ? std::move(proof->evidence) : certificate::Evidence{};
  // ISB whose bound turned out exact is OSB.
  bool const exact = plan_.algorithm == Algorithm::isb && run.sweeps > 0;
  return finish(engine_, goal, std::move(claim), exact ? Algorithm::osb : plan_.algorithm, run);
}

Solution solve(Problem const& problem, Options const& options, device::Context const& context,
               certificate::Evidence* evidence) {
  device::start();
  Run run(options, context);
  Solver solver(problem, options, context);
  Solution solution = solver.solve(PricedGoal(solver.model()), run);
  if (evidence != nullptr) *evidence = solver.evidence();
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
