#pragma once

#include <optional>
#include <vector>

#include "balance/allocation.hpp"
#include "tone/engine.hpp"

namespace tonewise::balance {

/// How good an allocation within the budgets is. Meeting the targets comes first.
struct Merit {
  double shortfall = 0;  ///< The sum over lines of the share of the target that is missing.
  double score = 0;      ///< The objective, negated if it is to be minimised.

  bool beats(Merit const& other) const {
    return shortfall < other.shortfall || (shortfall == other.shortfall && score > other.score);
  }
};

/// No allocation that meets the constraints scores more than `score`. Prices are in the user's units.
struct Proof {
  double score;
  std::vector<double> power_price;
  std::vector<double> rate_price;
};

/// An objective with its constraints, and how prices on those constraints translate to tones and to a proof.
///
/// Lines that are identical in every way form a group with one price on power and one on rate: the dual function is
/// convex, so it has a minimum that treats them alike. `duals` has one entry per such constraint row. Rows are scaled
/// so that a tone uses about 1 of each, and a typical dual is about 1.
class Goal {
 public:
  explicit Goal(tone::Model const& source);
  Goal(tone::Model const& source, Objective kind, std::vector<double> weights, std::vector<std::int64_t> targets);

  /// The largest share of their targets that all lines can have at once.
  Goal share_of_targets() const;

  int rows() const { return static_cast<int>(limit.size()); }
  bool has_targets() const;

  Prices prices(std::vector<double> const& duals) const;

  /// A loading's reward. Adds what it uses of row i to usage[i].
  double column(Bits const* bits, double const* power_w, double* usage) const;

  /// For max-min, the ends of the straight pieces of the rates needed against the common level, as {reward, usage
  /// of each row...}. The master program mixes them like one more tone.
  std::vector<std::vector<double>> demands() const;

  /// The bound that `sweep`, made at prices(duals), proves.
  Proof prove(std::vector<double> const& duals, tone::Sweep const& sweep) const;

  Merit merit(Totals const& totals) const;
  double objective_of(double score) const { return objective == Objective::min_power ? 0.0 - score : score; }
  double relative_gap(double score, double bound) const;

  /// No allocation scores less. A bound under it shows that the targets are impossible.
  double least_score() const;

  tone::Model const& model;
  Objective objective;
  std::vector<double> weight;
  std::vector<std::int64_t> target;
  std::vector<std::vector<int>> groups;
  std::vector<int> power_row, rate_row;  ///< Per line; the rate row is -1 where there is none.
  std::vector<double> limit;             ///< Per row: usage <= limit. Bits count as negative usage.
  std::vector<double> first_duals;       ///< A guess.
  std::vector<double> dual_scale;        ///< What a dual would be if its row mattered.
  std::vector<double> usage_per_watt;    ///< Per line.
  std::vector<double> reward_per_bit;    ///< Per line.
  double cost_per_watt = 0;
  double score_per_reward = 1;

 private:
  void form_groups();
  void add_rows(std::vector<int> const& group, double bit_price);
  std::vector<double> scale_rewards();
  Proof prove_level(double worth, Proof proof) const;
};

}  // namespace tonewise::balance
