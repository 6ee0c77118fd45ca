#pragma once

#include <vector>

#include "balance/priced_goal.hpp"
#include "balance/prices/master_program.hpp"
#include "balance/prices/pool.hpp"
#include "balance/run.hpp"

namespace tonewise::balance {

/// Minimises the Lagrangian dual by column generation. A column is one loading of one tone. The master program mixes
/// the pooled columns, and its duals are the next prices; local searches at those prices then look for better columns.
class ColumnGeneration {
 public:
  ColumnGeneration(tone::Engine& engine, Pool& pool, PricedGoal const& goal, Run& run);

  /// Goes on until the local searches raise value() by less than the share `precision` of it, or it falls below any
  /// possible score. Returns false if it ran out of time or rounds first.
  bool converge(double precision);

  /// The same for a binder too large for the dearer searches on every tone. They run on a sample of the tones, and the
  /// duals and loadings are then passed on to ever denser samples.
  bool converge_from_samples(double precision);

  /// Climbs towards the fractional bits of a relaxation, and passes what gains on to the neighbouring tones. The duals
  /// stay. Returns the gain in value().
  double follow(Loadings const& guides, double precision);

  std::vector<double> const& duals() const { return duals_; }
  Prices prices() const { return goal_.prices(duals_); }

  /// The dual function as far as the pools know it, as a score. It is no bound, since better columns may exist.
  double value() const { return value_ * goal_.score_per_reward; }

  /// On each tone, the loading with the largest share in the latest mix.
  Loadings const& mixed() const { return mixed_; }

 private:
  enum class Searches { all, guided, near };

  bool iterate(double precision, Searches searches);
  void take_sample(int stride);
  int item_of(int tone) const { return tone / stride_; }
  double negligible(double precision) const;
  void follow_roots();
  void warm_up();
  void set_trust_region(MasterProgram& program) const;
  std::vector<int> add_pools(MasterProgram& program) const;
  double solve_master();
  void keep(Loadings const& found);
  void improve(tone::Effort effort, Loadings const& starts);
  void start_afresh();
  void borrow_from_neighbours(double negligible, std::vector<double> before = {});
  bool proceed();

  tone::Engine& engine_;
  Pool& pool_;
  PricedGoal const& goal_;
  Run& run_;
  int stride_ = 1;        ///< Between the tones in use.
  double tones_each_ = 1;  ///< How many tones each of those stands for.
  int fresh_starts_ = 0;
  bool warm_ = false;
  std::vector<double> duals_;
  std::vector<double> radius_;  ///< The trust region: the factor by which one master program may change each dual.
  std::vector<int> held_back_;  ///< The side of the trust region that last stopped each dual: -1, 1, or 0 for neither.
  double value_ = 0;
  Loadings mixed_;
  Loadings best_;  ///< Each tone's best known loading at the duals.
  std::vector<double> best_value_;
};

}  // namespace tonewise::balance
