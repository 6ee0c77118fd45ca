#include "balance/final_check.hpp"
#include "balance/limits.hpp"
#include "balance/plan.hpp"
#include "exec/runtime.hpp"
#include "tonewise/tonewise.hpp"

namespace tonewise {

Solution solve(Problem const& problem, Options const& options) {
  exec::start();
  balance::Run run(options);
  balance::validate(problem);
  balance::validate(options);
  balance::Plan const plan = balance::make_plan(problem, options);
  tone::Model const model(problem);
  tone::Engine engine(model, plan.engine);
  balance::Goal const goal(model);
  balance::Pool pool(model);
  return final_check(engine, goal, balance_by_prices(engine, pool, goal, plan.proof, run), plan.algorithm, run);
}

}  // namespace tonewise
