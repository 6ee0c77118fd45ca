#include "balance/bounds/exact_probes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tonewise::balance {
namespace {

/// A sample has this many tones. Each may take this many times its share of the budget, as most will need much less.
constexpr std::size_t sample_tones = 8;
constexpr double overrun = 2;

/// A search starts anew each time, so a tone is tried again only with this many times more than it had.
constexpr double least_retry_factor = 2;

/// One core's time for a box of the exact search, as a fit to the benchmarks.
double box_seconds(tone::Model const& model) {
  constexpr double wires_factor = 4;
  double const lines = model.lines;
  return (model.precoded ? wires_factor : 1) * (2e-7 + 3e-9 * lines * lines + 3e-11 * std::pow(lines, 3));
}

}  // namespace

double gap_of(tone::Sweep const& sweep, std::vector<int> const& tones) {
  double gap = 0;
  for (int const k : tones) gap += sweep.upper[k] - sweep.value[k];
  return gap;
}

ExactProbes::ExactProbes(tone::Engine& engine, tone::Sweep& sweep, tone::Watch watch)
    : engine_(engine), sweep_(sweep), watch_(std::move(watch)), exact_(sweep.value.size()), tried_s_(exact_.size()) {}

std::vector<int> ExactProbes::open_tones(double allowance) const {
  std::vector<int> open;
  for (int k = 0; k < sweep_.best.size(); ++k) {
    if (exact_[k] == 0 && sweep_.upper[k] > sweep_.value[k] + allowance) open.push_back(k);
  }
  return open;
}

/// Returns how many of the tones are still open.
int ExactProbes::search(std::vector<int> const& tones, double seconds_each) {
  double const box_s = box_seconds(engine_.model());
  tone::BoundedLimits limits{std::vector<double>(exact_.size(), HUGE_VAL),
                             static_cast<std::int64_t>(1 + seconds_each / box_s)};
  std::vector<int> searched;
  for (int const k : tones) {
    if (exact_[k] != 0 || seconds_each < least_retry_factor * tried_s_[k]) continue;
    searched.push_back(k);
    limits.allowance[k] = 0;
    tried_s_[k] = seconds_each;
  }
  if (!searched.empty() && watch_(0)) {
    std::vector<double> const before = sweep_.upper;
    bool const complete = engine_.search_bounded(sweep_, limits, watch_);
    for (int const k : searched) {
      spent_s_ += box_s * static_cast<double>(sweep_.boxes[k]);
      exact_[k] = (complete && sweep_.boxes[k] < limits.boxes) || sweep_.upper[k] <= sweep_.value[k] ? 1 : 0;
      // A search that is cut short proves little, and has no tree to show a checker.
      if (exact_[k] == 0) sweep_.upper[k] = std::max(before[k], sweep_.value[k]);
      if (sweep_.upper[k] < before[k]) sweep_.trees[k] = nullptr;
    }
  }
  return static_cast<int>(std::count_if(tones.begin(), tones.end(), [&](int k) { return exact_[k] == 0; }));
}

void ExactProbes::search_to_the_end() {
  constexpr double ages_s = 1e11;
  search(open_tones(0), ages_s);
}

bool ExactProbes::probe(std::vector<int> const& tones, double budget_s, double sample_s, double needed) {
  if (tones.empty()) return false;
  std::size_t const size = std::min(sample_tones, tones.size());
  std::vector<int> sample;
  for (std::size_t i = 0; i < size; ++i) sample.push_back(tones[(2 * i + 1) * tones.size() / (2 * size)]);
  double const each_s =
      std::min(overrun * budget_s / static_cast<double>(tones.size()), sample_s / static_cast<double>(size));
  double const gap = gap_of(sweep_, sample);
  int const still_open = search(sample, each_s);
  if (still_open > 0 && gap_of(sweep_, sample) >= (1 - needed) * gap) return false;
  // The fewer tones are likely to need all of their time, the more each can be given.
  double const likely_open = (still_open + 1.0) / (static_cast<double>(size) + 1);
  search(tones, each_s * std::max(1.0, 1 / (overrun * likely_open)));
  return true;
}

}  // namespace tonewise::balance
