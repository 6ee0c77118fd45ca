#pragma once

#include <cstdint>
#include <vector>

#include "tone/engine.hpp"

namespace tonewise::balance {

/// Finds out whether the exact search can close a sweep's tones, by trying it on a few. Its cost differs by many powers
/// of ten between binders of one size, and nothing but trying it tells which. Times are one core's, by a model.
class ExactProbes {
 public:
  ExactProbes(tone::Engine& engine, tone::Sweep& sweep, tone::Watch watch);

  /// The tones that have not been searched to the end, and whose bound is more than `allowance` over their best
  /// loading.
  std::vector<int> open_tones(double allowance) const;

  /// Searches a sample of the tones for up to `sample_s`, as if there were `budget_s` for them all. If it closes the
  /// share `needed` of the sample's gap, it goes on to the others, and returns true.
  bool probe(std::vector<int> const& tones, double budget_s, double sample_s, double needed);

  /// Searches every open tone with no limit but the watch.
  void search_to_the_end();

  double spent_s() const { return spent_s_; }

 private:
  int search(std::vector<int> const& tones, double seconds_each);

  tone::Engine& engine_;
  tone::Sweep& sweep_;
  tone::Watch watch_;
  std::vector<char> exact_;
  std::vector<double> tried_s_;  ///< The most time that each tone has had.
  double spent_s_ = 0;
};

/// The sum over these tones of their bounds less their best loadings' values.
double gap_of(tone::Sweep const& sweep, std::vector<int> const& tones);

}  // namespace tonewise::balance
