#include "problem/thinning.hpp"

#include <algorithm>
#include <cmath>

#include "problem/alone.hpp"
#include "problem/limits.hpp"

namespace tonewise {

std::vector<int> sample_of_tones(int tones, int count) {
  int const stride = std::max(tones / count, 1);
  std::vector<int> sample;
  for (int k = stride / 2; k < tones; k += stride) sample.push_back(k);
  return sample;
}

Problem thinned(Problem const& problem, std::vector<int> const& tones) {
  auto const sampled = [&](std::vector<double> const& whole) {
    auto const each = static_cast<std::ptrdiff_t>(whole.size() / problem.tones);
    std::vector<double> kept;
    for (int const k : tones) kept.insert(kept.end(), whole.begin() + k * each, whole.begin() + (k + 1) * each);
    return kept;
  };
  Problem small{static_cast<int>(tones.size()), problem.lines,     sampled(problem.gains),     sampled(problem.noise_w),
                sampled(problem.mask_w),        problem.objective, sampled(problem.wire_gains)};
  double const share = static_cast<double>(small.tones) / problem.tones;
  for (Line& line : small.lines) {
    line.power_budget_w = std::max(line.power_budget_w * share, least_watts);
    line.min_bits_per_symbol = std::llround(std::ceil(static_cast<double>(line.min_bits_per_symbol) * share));
  }
  return small;
}

Problem likeness_of(Problem const& problem, int count) {
  Problem small = thinned(problem, sample_of_tones(problem.tones, count));
  for (std::size_t n = 0; n < small.lines.size(); ++n) {
    auto const target = static_cast<double>(problem.lines[n].min_bits_per_symbol);
    auto const alone = static_cast<double>(best_alone(problem, n).bits);
    if (target == 0 || target > alone) continue;
    auto const scaled = std::llround(target / alone * static_cast<double>(best_alone(small, n).bits));
    small.lines[n].min_bits_per_symbol = std::max<std::int64_t>(scaled, 1);
  }
  return small;
}

}  // namespace tonewise
