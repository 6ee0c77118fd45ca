#pragma once

#include "balance/finish.hpp"
#include "balance/plan.hpp"
#include "balance/prices/pool.hpp"

namespace tonewise::balance {

/// One problem on the device, for any number of goals. What one solve learns of the tones serves the next.
class Solver {
 public:
  /// Throws InputError for a problem or options that cannot be used.
  Solver(Problem const& problem, Options const& options, device::Context const& context);

  tone::Model const& model() const { return model_; }
  tone::Engine& engine() { return engine_; }

  Solution solve(PricedGoal const& goal, Run& run);

  /// What the latest solve's bound, or its proof against the targets, rests on. Empty if it had neither.
  certificate::Evidence const& evidence() const { return evidence_; }

 private:
  Claim search(PricedGoal const& goal, Run& run);

  Plan plan_;
  tone::Model model_;
  tone::Engine engine_;
  Pool pool_;
  certificate::Evidence evidence_;
};

/// The public solve(), on the context's ranks and with its hooks in place of those in the options. It fills in
/// `evidence` if that is given.
Solution solve(Problem const& problem, Options const& options, device::Context const& context,
               certificate::Evidence* evidence = nullptr);

/// The libraries' `gap` is the one to `bound` wherever that is within the tolerance, which their programs rely on.
Solution as_libraries_give(Solution solution, Problem const& problem, double tolerance);

}  // namespace tonewise::balance
