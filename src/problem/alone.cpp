#include "problem/alone.hpp"

#include <algorithm>
#include <numeric>

namespace tonewise {

std::int64_t most_bits_alone(Line const& line, std::vector<LoneTone> const& tones) {
  std::vector<double> costs_w;
  for (LoneTone const& tone : tones) {
    double cost_w = line.gap * tone.noise_w / tone.gain;
    double spent_w = cost_w;
    for (int bit = 0; bit < line.max_bits && spent_w <= std::min(tone.mask_w, line.power_budget_w); ++bit) {
      costs_w.push_back(cost_w);
      spent_w += cost_w *= 2;
    }
  }
  // The bits before `taken` are paid for, and those from `end` on are out of reach. Each step halves the rest.
  auto taken = costs_w.begin();
  double left_w = line.power_budget_w;
  for (auto end = costs_w.end(); taken != end;) {
    auto const middle = taken + (end - taken) / 2;
    std::nth_element(taken, middle, end);
    double const half_w = std::accumulate(taken, middle + 1, 0.0);
    if (half_w <= left_w) {
      left_w -= half_w;
      taken = middle + 1;
    } else {
      end = middle;
    }
  }
  return taken - costs_w.begin();
}

}  // namespace tonewise
