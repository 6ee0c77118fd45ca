#pragma once

#include <vector>

#include "balance/allocation.hpp"
#include "certificate/dual_bound.hpp"
#include "problem/goal.hpp"
#include "tone/engine.hpp"

namespace tonewise::balance {

using certificate::Proof;

/// A goal with its Lagrangian dual: each budget and rate target is a constraint row with a multiplier, its dual. This
/// translates the duals into the prices of each tone's Lagrangian, and the tones' maxima into a bound.
///
/// Lines that are identical in every way form a group with one row for power and one for rate, since the dual function
/// is convex and so has a minimum that treats them alike. The objective is scaled to a reward, in which a bit is worth
/// about 1. Rows are scaled so that a tone uses about 1 of each, which makes a typical dual about 1.
class PricedGoal : public Goal {
 public:
  /// A row index for a line that has no rate constraint.
  static constexpr int no_row = -1;

  explicit PricedGoal(tone::Model const& source) : PricedGoal(source, Goal(source.problem)) {}
  PricedGoal(tone::Model const& source, Goal goal);

  int rows() const { return static_cast<int>(limit.size()); }
  bool has_twins() const { return groups.size() < power_row.size(); }

  Prices prices(std::vector<double> const& duals) const;

  /// Returns a loading's reward, and adds what it uses of row i to usage[i].
  double column(Bits const* bits, double const* power_w, double* usage) const;

  /// What a loading on each tone uses of each row in all.
  std::vector<double> usage_of(Loadings const& tones) const;

  /// For max-min, the rates that a common level needs are piecewise linear in it. This gives the ends of the pieces as
  /// {reward, usage of each row...}, and the master program mixes them like the loadings of one more tone.
  std::vector<std::vector<double>> level_columns() const;

  /// The bound that `sweep` proves. It must have been made at prices(duals).
  Proof prove(std::vector<double> const& duals, tone::Sweep const& sweep) const;

  tone::Model const& model;
  std::vector<std::vector<int>> groups;
  std::vector<int> power_row, rate_row;  ///< Each line's rows.
  std::vector<double> limit;             ///< Each row is usage <= limit. Bits count as negative usage.
  std::vector<double> first_duals;       ///< A guess to start from.
  std::vector<double> dual_scale;        ///< About what each dual would be if its row were binding.
  std::vector<double> usage_per_watt;    ///< Of each line's power row.
  std::vector<double> reward_per_bit;    ///< For each line.
  double cost_per_watt = 0;
  double score_per_reward = 1;

 private:
  void form_groups();
  void add_rows(std::vector<int> const& group, double bit_price);
  std::vector<double> scale_rewards();
};

}  // namespace tonewise::balance
