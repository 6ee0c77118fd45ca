#include "problem/alone.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "problem/limits.hpp"
#include "problem/wires.hpp"

namespace tonewise {

LoneBest best_alone(Line const& line, std::vector<LoneTone> const& tones) {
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
  return {taken - costs_w.begin(), taken == costs_w.end() ? HUGE_VAL : *std::min_element(taken, costs_w.end())};
}

LoneBest best_alone(Problem const& problem, std::size_t line) {
  std::size_t const lines = problem.lines.size();
  std::vector<LoneTone> tones(problem.tones);
  for (std::size_t k = 0; k < tones.size(); ++k) {
    std::size_t const i = k * lines + line;
    double const on_wire = is_precoded(problem) ? std::max(problem.wire_gains[i * lines + line], least_watts) : 1;
    tones[k] = {problem.gains[i * lines + line] / on_wire, problem.noise_w[i],
                symbol_cap_w(problem, k, line) * on_wire};
  }
  return best_alone(problem.lines[line], tones);
}

bool has_hopeless_target(Problem const& problem) {
  for (std::size_t n = 0; n < problem.lines.size(); ++n) {
    std::int64_t const target = problem.lines[n].min_bits_per_symbol;
    if (target > 0 && best_alone(problem, n).bits < target) return true;
  }
  return false;
}

}  // namespace tonewise
