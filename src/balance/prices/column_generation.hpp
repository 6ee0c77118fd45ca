#pragma once

#include <vector>

#include "balance/goal.hpp"
#include "balance/prices/master_program.hpp"
#include "balance/prices/pool.hpp"
#include "balance/run.hpp"

namespace tonewise::balance {

/// Column generation with local searches: mixes the pools for prices, and searches at those prices for more loadings.
class Pricing {
 public:
  Pricing(tone::Engine& engine, Pool& pool, Goal const& goal, Run& run);

  /// Goes on until the local searches raise value() by less than the share `precision` of it, or it falls below any
  /// possible score. False if it ran out of time or rounds first.
  bool settle(double precision);

  std::vector<double> const& duals() const { return duals_; }
  Prices prices() const { return goal_.prices(duals_); }

  /// The dual function as far as the pools know it, as a score.
  double value() const { return value_ * goal_.score_per_reward; }

  /// On each tone, the loading with the largest share in the latest mix.
  Loadings const& mixed() const { return mixed_; }

 private:
  void warm_up();
  void set_trust_region(MixingProgram& program) const;
  std::vector<int> add_pools(MixingProgram& program) const;
  double mix();
  void keep(Loadings const& found);
  void improve(tone::Effort effort, Loadings const& starts);
  void start_afresh();
  void borrow_from_neighbours(double negligible);
  bool proceed();

  tone::Engine& engine_;
  Pool& pool_;
  Goal const& goal_;
  Run& run_;
  int surveys_ = 0;
  bool warm_ = false;
  std::vector<double> duals_;
  std::vector<double> radius_;  ///< Per row, the factor by which one mix may change the dual.
  std::vector<int> held_back_;  ///< Per row, the side of the trust region that last stopped it, or 0.
  double value_ = 0;
  Loadings mixed_;
  Loadings best_;  ///< At the duals.
  std::vector<double> best_value_;
};

}  // namespace tonewise::balance
