#include "problem/goal.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tonewise {
namespace {

template <class T>
std::vector<T> of_lines(Problem const& problem, T Line::*member) {
  std::vector<T> values;
  for (Line const& line : problem.lines) values.push_back(line.*member);
  return values;
}

}  // namespace

Goal::Goal(Problem const& binder)
    : Goal(binder, binder.objective, of_lines(binder, &Line::weight), of_lines(binder, &Line::min_bits_per_symbol)) {}

Goal::Goal(Problem const& binder, Objective kind, std::vector<double> weights, std::vector<std::int64_t> targets)
    : problem(binder), objective(kind), weight(std::move(weights)), target(std::move(targets)) {
  if (objective == Objective::min_power) std::fill(weight.begin(), weight.end(), 0);
}

Goal Goal::share_of_targets() const {
  return {problem, Objective::max_min, {target.begin(), target.end()}, std::vector<std::int64_t>(target.size())};
}

bool Goal::has_targets() const {
  return std::any_of(target.begin(), target.end(), [](auto bits) { return bits > 0; });
}

Merit Goal::merit(Totals const& totals) const {
  Merit result{0, objective == Objective::max_min ? HUGE_VAL : 0};
  for (std::size_t n = 0; n < weight.size(); ++n) {
    auto const bits = static_cast<double>(totals.bits[n]);
    if (totals.bits[n] < target[n]) result.shortfall += 1 - bits / static_cast<double>(target[n]);
    if (objective == Objective::weighted_sum) result.score += weight[n] * bits;
    if (objective == Objective::min_power) result.score -= totals.power_w[n];
    if (objective == Objective::max_min && weight[n] > 0) result.score = std::min(result.score, bits / weight[n]);
  }
  return result;
}

double Goal::relative_gap(double score, double bound) const {
  if (bound == score) return 0;
  if (!std::isfinite(bound)) return 1;
  return (bound - score) / (objective == Objective::min_power ? -score : bound);
}

double Goal::least_score() const {
  double least = 0;
  for (Line const& line : problem.lines) least -= objective == Objective::min_power ? line.power_budget_w : 0;
  return least;
}

std::optional<double> Goal::whole_score_under(double limit) const {
  double step = HUGE_VAL;
  double level = 0;
  for (double const own : weight) {
    if (own == 0) continue;
    step = std::min(step, own);
    level = std::max(level, std::floor(limit * own) / own);
  }
  if (objective == Objective::max_min) return level;
  auto const is_multiple = [&](double own) { return std::remainder(own, step) == 0; };
  if (!std::isfinite(step) || !std::all_of(weight.begin(), weight.end(), is_multiple)) return {};
  return std::floor(limit / step) * step;
}

}  // namespace tonewise
