#include "problem/goal.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace tonewise {
namespace {

template <class Figure>
std::vector<double> of_lines(Problem const& problem, Figure const& figure) {
  std::vector<double> values;
  for (Line const& line : problem.lines) values.push_back(std::invoke(figure, line));
  return values;
}

/// Any doubles have a common divisor. One under this share of the largest weight is too fine to count as a step.
constexpr double least_step_share = 1e-9;

/// Euclid's algorithm, which is exact because remainders are.
double greatest_common_divisor(double a, double b) {
  while (b > 0) a = std::exchange(b, std::fmod(a, b));
  return a;
}

template <class Count>
Merit merit_of_sums(Goal const& goal, std::vector<Count> const& sums, std::vector<double> const& power_w) {
  Merit result{0, goal.objective == Objective::max_min ? HUGE_VAL : 0};
  for (std::size_t n = 0; n < sums.size(); ++n) {
    auto const bits = static_cast<double>(sums[n]);
    double const weight = goal.weight[n];
    double const target = goal.target[n];
    if (goal.objective == Objective::most_served) {
      result.score += target > 0 && bits >= target ? 1 : 0;
      continue;
    }
    if (bits < target) result.shortfall += (target - bits) / target;
    if (goal.objective == Objective::weighted_sum) result.score += weight * bits;
    if (goal.objective == Objective::min_power) result.score -= power_w[n];
    if (goal.objective == Objective::max_min && weight > 0) result.score = std::min(result.score, bits / weight);
    if (goal.objective == Objective::proportional_fair) result.score += weight * fair_utility(bits);
  }
  return result;
}

}  // namespace

Goal::Goal(Problem const& binder)
    : Goal(binder, binder.objective, of_lines(binder, &Line::weight), of_lines(binder, target_bits)) {}

Goal::Goal(Problem const& binder, Objective kind, std::vector<double> weights, std::vector<double> targets)
    : problem(binder), objective(kind), weight(std::move(weights)), target(std::move(targets)) {
  if (objective == Objective::min_power) std::fill(weight.begin(), weight.end(), 0);
}

Goal Goal::share_of_targets() const {
  return {problem, Objective::max_min, target, std::vector<double>(target.size())};
}

bool Goal::has_targets() const {
  return std::any_of(target.begin(), target.end(), [](auto bits) { return bits > 0; });
}

Merit Goal::merit(Totals const& totals) const { return merit_of_sums(*this, totals.bits, totals.power_w); }

Merit Goal::merit(std::vector<double> const& bits, std::vector<double> const& power_w) const {
  return merit_of_sums(*this, bits, power_w);
}

double Goal::scale_of(double score) const {
  return objective == Objective::proportional_fair ? std::accumulate(weight.begin(), weight.end(), 0.0)
                                                   : std::abs(score);
}

double Goal::relative_gap(double score, double bound) const {
  if (bound == score) return 0;
  if (!std::isfinite(bound)) return 1;
  if (objective == Objective::proportional_fair) return -std::expm1((score - bound) / scale_of(score));
  return (bound - score) / (objective == Objective::min_power ? -score : bound);
}

double Goal::proved_gap(double score, double bound) const {
  return relative_gap(score, std::max(whole_score_under(bound).value_or(bound), score));
}

double Goal::least_score() const {
  double least = 0;
  for (Line const& line : problem.lines) least -= objective == Objective::min_power ? line.power_budget_w : 0;
  for (std::size_t n = 0; n < weight.size() && objective == Objective::proportional_fair; ++n)
    least += weight[n] * fair_utility(target[n]);
  return least;
}

std::optional<double> Goal::whole_score_under(double limit) const {
  if (objective == Objective::most_served) return std::floor(limit);
  if (objective == Objective::max_margin || objective == Objective::proportional_fair || is_continuous(problem))
    return {};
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
