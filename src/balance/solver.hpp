#pragma once

#include "balance/outcome.hpp"
#include "balance/plan.hpp"
#include "balance/pool.hpp"

namespace tonewise::balance {

/// One problem on the device, for any number of goals. What one solve learns of the tones serves the next.
class Solver {
 public:
  /// Throws InputError for a problem or options that cannot be used.
  Solver(Problem const& problem, Options const& options);

  tone::Model const& model() const { return model_; }
  tone::Engine& engine() { return engine_; }

  Solution solve(Goal const& goal, Run& run);

 private:
  Outcome search(Goal const& goal, Run& run);

  Plan plan_;
  tone::Model model_;
  tone::Engine engine_;
  Pool pool_;
};

}  // namespace tonewise::balance
