#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "device/context.hpp"
#include "tonewise/options.hpp"
#include "tonewise/solution.hpp"

namespace tonewise::balance {

/// The clock, the caller's hooks and the counters of one solve.
class Run {
 public:
  Run(Options const& options, device::Context context) : options_(options), context_(std::move(context)) {}

  device::Context const& context() const { return context_; }

  Options const& options() const { return options_; }
  double elapsed_s() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  double communication_s() const { return context_.ranks.communication_s() - communication_before_s_; }

  /// Reports progress. False once cancelled, or after `time_share` of the time limit: a stage that leaves work for
  /// later ones asks for less than all of it. All ranks call it together, and get the same answer.
  bool proceed(char const* stage, double done = 0, double time_share = 1) {
    double const now = elapsed_s();
    context_.report({stage, now, done, objective, bound});
    if (stop == Stop::cancelled || context_.stop_requested()) {
      stop = Stop::cancelled;
      return false;
    }
    if (!context_.ranks.any(now >= time_share * options_.time_limit_s)) return true;
    stop = Stop::time_limit;
    return false;
  }

  /// Notes that an algorithm ran out of iterations, unless something else stopped it.
  void give_up() {
    if (stop == Stop::converged) stop = Stop::iteration_limit;
  }

  Stop stop = Stop::converged;
  std::optional<double> objective, bound;  ///< For progress reports.
  std::int64_t sweeps = 0;
  std::int64_t candidates = 0;

 private:
  using Clock = std::chrono::steady_clock;

  Options const& options_;
  device::Context context_;
  double communication_before_s_ = context_.ranks.communication_s();
  Clock::time_point start_ = Clock::now();
};

}  // namespace tonewise::balance
