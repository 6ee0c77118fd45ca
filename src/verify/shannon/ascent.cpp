#include "verify/shannon/ascent.hpp"

#include <algorithm>
#include <cmath>

namespace tonewise::verify {
namespace {

constexpr int first_ascent_steps = 20;

/// A line that starts with no power would keep none, so the quiet ones start with this share of their caps.
constexpr double quiet_start = 1e-4;

}  // namespace

double ascend(ShannonTone const& tone, std::vector<double> power, int steps) {
  double best = -HUGE_VAL;
  std::vector<double> interference;
  std::vector<double> loss(tone.size());
  std::vector<double> toll;
  for (int step = 0; step <= steps; ++step) {
    tone.caused.sum_rows(power, interference);
    double value = 0;
    for (int n = 0; n < tone.size(); ++n) {
      ShannonTone::Rate const& rate = tone.rates[n];
      double const snr = power[n] / (interference[n] += 1);
      value += snr < rate.floor ? -HUGE_VAL : rate.per_nat * std::log1p(std::min(snr, rate.ceiling));
      value -= tone.lines[n].per_power * power[n];
      loss[n] = rate.per_nat * snr / (1 + snr) / interference[n];
    }
    best = at_least(best, value);
    tone.crosstalk.sum_rows(loss, toll);
    for (int n = 0; n < tone.size(); ++n) {
      double const wanted = loss[n] * interference[n] / (tone.lines[n].per_power + toll[n]);
      power[n] = at_most(std::min(tone.lines[n].cap, tone.rates[n].ceiling * interference[n]), wanted);
    }
  }
  return best;
}

double best_ascent(ShannonTone const& tone) {
  double best = -HUGE_VAL;
  std::vector<double> power(tone.size());
  for (int loud = 0; loud <= tone.size(); ++loud) {
    for (int n = 0; n < tone.size(); ++n)
      power[n] = tone.lines[n].cap * (loud == n || loud == tone.size() ? 1 : quiet_start);
    best = std::max(best, ascend(tone, power, first_ascent_steps));
  }
  return best;
}

}  // namespace tonewise::verify
