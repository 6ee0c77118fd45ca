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

/// Any doubles have a common divisor. One under this share of the largest weight is too fine to count as a step.
constexpr double least_step_share = 1e-9;

/// Euclid's algorithm, which is exact because remainders are.
double greatest_common_divisor(double a, double b) {
  while (b > 0) a = std::exchange(b, std::fmod(a, b));
  return a;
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
    if (objective == Objective::most_served) {
      result.score += target[n] > 0 && totals.bits[n] >= target[n] ? 1 : 0;
      continue;
    }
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

double Goal::proved_gap(double score, double bound) const {
  return relative_gap(score, std::max(whole_score_under(bound).value_or(bound), score));
}

double Goal::least_score() const {
  double least = 0;
  for (Line const& line : problem.lines) least -= objective == Objective::min_power ? line.power_budget_w : 0;
  return least;
}

std::optional<double> Goal::whole_score_under(double limit) const {
  if (objective == Objective::most_served) return std::floor(limit);
  if (objective == Objective::max_margin) return {};
  // Rounding never takes a product or quotient from above a whole number to under it, so neither floor is too low.
  double step = 0;
  double level = 0;
  for (double const own : weight) {
    if (own == 0) continue;
    step = greatest_common_divisor(step, own);
    level = std::max(level, std::floor(limit * own) / own);
  }
  if (objective == Objective::max_min) return level;
  if (!(step > least_step_share * *std::max_element(weight.begin(), weight.end()))) return {};
  return std::floor(limit / step) * step;
}

}  // namespace tonewise
