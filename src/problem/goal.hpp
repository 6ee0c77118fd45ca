#pragma once

#include <optional>
#include <vector>

#include "problem/loadings.hpp"
#include "problem/shannon.hpp"

namespace tonewise {

/// Whether the objective is about the targets themselves. No one set of prices pursues or bounds it.
inline bool is_for_tiers(Objective objective) {
  return objective == Objective::most_served || objective == Objective::max_margin;
}

/// How good an allocation within the budgets is. Meeting the targets comes first.
struct Merit {
  double shortfall = 0;  ///< The sum over lines of the share of the target that is missing.
  double score = 0;      ///< The objective, negated if it is to be minimised.

  bool meets_targets() const { return shortfall == 0; }
  bool beats(Merit const& other) const {
    return shortfall < other.shortfall || (shortfall == other.shortfall && score > other.score);
  }
};

/// An objective, with the weights and rate targets under which it is pursued. They are the problem's own, or others on
/// the same binder, as for the points of a rate region.
struct Goal {
  explicit Goal(Problem const& binder);
  Goal(Problem const& binder, Objective kind, std::vector<double> weights, std::vector<double> targets);

  /// The goal of the largest share of their targets that all lines can have at once.
  Goal share_of_targets() const;

  bool has_targets() const;

  /// A margin does not follow from the totals, so max-margin scores 0 here. For most-served, no target is a must.
  Merit merit(Totals const& totals) const;
  Merit merit(std::vector<double> const& bits, std::vector<double> const& power_w) const;
  double objective_of(double score) const { return objective == Objective::min_power ? 0.0 - score : score; }

  /// What a tolerance is a share of, near this score. For proportional fairness it is the sum of the weights, so that
  /// its gap is that of the rates' geometric mean.
  double scale_of(double score) const;
  double relative_gap(double score, double bound) const;

  /// The same to the bound as whole_score_under() rounds it.
  double proved_gap(double score, double bound) const;

  /// No allocation scores less than this, so a bound under it shows that the targets are impossible.
  double least_score() const;

  /// The highest score that whole bits could have at or under `limit`. None if the score moves by no common step.
  std::optional<double> whole_score_under(double limit) const;

  Problem const& problem;
  Objective objective;
  std::vector<double> weight;
  std::vector<double> target;  ///< Each line's least bits per symbol.
};

}  // namespace tonewise
