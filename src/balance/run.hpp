#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "certificate/evidence.hpp"
#include "device/context.hpp"
#include "support/duration.hpp"
#include "tonewise/options.hpp"
#include "tonewise/solution.hpp"

namespace tonewise::balance {

/// Finding prices stops at this share of the time limit, to leave the rest for rounding and for the proof.
inline constexpr double pricing_time_share = 0.6;

/// A run that is cancelled or out of time goes on for this long with the work that its answer needs most, and until
/// the second figure with that for its bound.
inline constexpr double answer_grace_s = 0.5;
inline constexpr double bound_grace_s = 0.9;

/// A run within another gets at least this long, even when the outer one is out of time.
inline constexpr double least_time_limit_s = 1e-3;

/// The clock, the context and the counters of one solve.
class Run {
 public:
  Run(Options const& options, device::Context context) : options_(options), context_(std::move(context)) {}

  Options const& options() const { return options_; }
  device::Context const& context() const { return context_; }
  double elapsed_s() const { return clock_.elapsed_s(); }
  double communication_s() const { return context_.ranks.communication_s() - communication_before_s_; }

  /// Reports progress, and returns false once the run is cancelled or out of time. All ranks call it together, and get
  /// the same answer.
  bool proceed(char const* stage, double done = 0) { return proceed_until(1, stage, done); }

  /// The same for a stage that must leave time for later ones, and so stops after this share of the time limit.
  bool proceed_until(double time_share, char const* stage, double done = 0) {
    double const now = elapsed_s();
    context_.report({stage, now, done, objective, bound});
    if (stop == Stop::cancelled || context_.stop_requested()) {
      stop = Stop::cancelled;
      stopped_s_ = std::min(stopped_s_, now);
      return false;
    }
    if (now >= options_.time_limit_s) stopped_s_ = std::min(stopped_s_, now);
    if (!context_.ranks.any(now >= time_share * options_.time_limit_s)) return true;
    stop = Stop::time_limit;
    return false;
  }

  /// The same as proceed(), for work that may go on until `grace_s` after that would stop it.
  bool proceed_in_grace(char const* stage, double grace_s = answer_grace_s) {
    if (proceed(stage)) return true;
    return !context_.ranks.any(elapsed_s() >= stopped_s_ + grace_s);
  }

  /// Notes that the time limit has decided how much work is done.
  void run_out_of_time() {
    if (stop != Stop::cancelled) stop = Stop::time_limit;
  }

  /// Notes that an algorithm ran out of iterations, unless something else stopped it.
  void give_up() {
    if (stop == Stop::converged) stop = Stop::iteration_limit;
  }

  Stop stop = Stop::converged;
  std::optional<double> objective, bound;  ///< The best so far, for progress reports.
  certificate::Evidence evidence;  ///< What the latest solution's bound, or its proof against the targets, rests on.
  std::int64_t sweeps = 0;
  std::int64_t candidates = 0;

 private:
  Options const& options_;
  device::Context context_;
  double communication_before_s_ = context_.ranks.communication_s();
  Stopwatch clock_;
  double stopped_s_ = HUGE_VAL;  ///< When it was first seen to be cancelled or out of time.
};

}  // namespace tonewise::balance
