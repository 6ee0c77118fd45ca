#pragma once

#include <vector>

#include "balance/run.hpp"
#include "problem/goal.hpp"
#include "tone/model.hpp"

namespace tonewise::balance {

/// (tone, line) powers within every cap and budget.
struct ShannonAnswer {
  /// Clips the powers to the caps, and scales each line's down to its budget.
  ShannonAnswer(tone::Model const& model, Goal const& goal, std::vector<double> powers);

  /// Takes the other's place if it is better, and says so.
  bool take_if_better(ShannonAnswer other);

  /// The form in which a Claim has them.
  Loadings loadings(tone::Model const& model) const;

  std::vector<double> power_w;
  Merit merit{};
};

/// Sequential quadratic programming on the whole binder, towards the nearest local optimum that meets the budgets and
/// targets. The powers need meet neither. It ends once a step gains less than the share `precision` of the score.
ShannonAnswer polish(tone::Model const& model, Goal const& goal, std::vector<double> power_w, double precision,
                     Run& run);

}  // namespace tonewise::balance
