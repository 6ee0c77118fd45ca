#pragma once

#include "balance/bounds/tone_groups.hpp"
#include "balance/run.hpp"

namespace tonewise::balance {

/// Proves a large binder in rounds, each with several times the work of the one before, so that there is a good bound
/// whenever the run ends. A round is a Perron search, and an exact one too where a sample shows that it would pay.
class ProofRounds {
 public:
  /// Lowers the sweep's bounds to those without crosstalk.
  ProofRounds(tone::Engine& engine, Run& run, tone::Sweep& sweep);

  /// Runs a round, which need not bound a tone more closely than `allowance`. Returns false if no more should follow:
  /// the time is up, every tone is closed, or the bound has stopped falling.
  bool advance(tone::Sweep& sweep, double allowance, tone::Watch const& watch);

  /// The relaxation's fractional bits in the latest round, for one tone of each group, as Effort::follow takes them.
  Loadings const& guides() const { return guides_; }

 private:
  bool search_by_perron(tone::Sweep& sweep, double allowance, double seconds, tone::Watch const& watch);
  bool search_by_boxes(tone::Sweep& sweep, double allowance, tone::Watch const& watch);

  tone::Engine& engine_;
  Run& run_;
  GroupPlanner planner_;
  Loadings guides_;
  int rounds_ = 0;
  double work_s_;               ///< Of the next round, as one core's time by the model.
  double seconds_per_work_ = 0;  ///< By the clock, in the latest round.
};

}  // namespace tonewise::balance
