#include "support/reference.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace tonewise::test {
namespace {

double mask_of(Problem const& problem, std::size_t i) { return problem.mask_w.empty() ? HUGE_VAL : problem.mask_w[i]; }

std::optional<double> objective_of(Problem const& problem, std::vector<int> const& bits,
                                   std::vector<double> const& watts) {
  double objective = problem.objective == Objective::max_min ? HUGE_VAL : 0;
  for (std::size_t n = 0; n < bits.size(); ++n) {
    Line const& line = problem.lines[n];
    if (bits[n] < line.min_bits_per_symbol) return {};
    if (problem.objective == Objective::weighted_sum) objective += line.weight * bits[n];
    if (problem.objective == Objective::min_power) objective += watts[n];
    if (problem.objective == Objective::max_min && line.weight > 0)
      objective = std::min(objective, bits[n] / line.weight);
  }
  return objective;
}

}  // namespace

std::optional<std::vector<double>> least_powers(Problem const& problem, int tone, std::vector<int> const& bits) {
  std::size_t const size = bits.size();
  std::size_t const first = tone * size;
  // g_nn p_n - sinr_n (sum of g_nm p_m) = sinr_n noise_n for each line that is on, and p_n = 0 for the others.
  std::vector<std::vector<long double>> rows(size, std::vector<long double>(size + 1));
  for (std::size_t n = 0; n < size; ++n) {
    long double const sinr = problem.lines[n].gap * (std::pow(2.0L, bits[n]) - 1);
    for (std::size_t m = 0; m < size; ++m) rows[n][m] = bits[m] > 0 ? -sinr * problem.gains[(first + n) * size + m] : 0;
    rows[n][n] = bits[n] > 0 ? problem.gains[(first + n) * size + n] : 1;
    rows[n][size] = sinr * problem.noise_w[first + n];
  }
  for (std::size_t k = 0; k < size; ++k) {
    if (!(rows[k][k] > 0)) return {};
    for (std::size_t i = 0; i < size; ++i) {
      long double const factor = i == k ? 0 : rows[i][k] / rows[k][k];
      for (std::size_t j = k; j <= size; ++j) rows[i][j] -= factor * rows[k][j];
    }
  }
  std::vector<double> power(size);
  for (std::size_t n = 0; n < size; ++n) {
    power[n] = static_cast<double>(rows[n][size] / rows[n][n]);
    if (power[n] > std::min(mask_of(problem, first + n), problem.lines[n].power_budget_w)) return {};
  }
  return power;
}

std::vector<Loading> feasible_loadings(Problem const& problem, int tone) {
  std::vector<Loading> found;
  std::vector<int> bits(problem.lines.size());
  for (std::size_t carry = 0; carry < bits.size();) {
    auto const power = least_powers(problem, tone, bits);
    if (power) found.push_back({bits, *power});
    if (!power) bits[0] = problem.lines[0].max_bits;  // More bits cannot make it feasible.
    for (carry = 0; carry < bits.size() && ++bits[carry] > problem.lines[carry].max_bits; ++carry) bits[carry] = 0;
  }
  return found;
}

double value_of(Loading const& loading, tone::Prices const& prices) {
  double value = 0;
  for (std::size_t n = 0; n < loading.bits.size(); ++n) {
    value += prices.per_bit[n] * loading.bits[n] - prices.per_watt[n] * loading.power_w[n];
  }
  return value;
}

double tone_maximum(Problem const& problem, int tone, tone::Prices const& prices) {
  double most = 0;
  for (Loading const& loading : feasible_loadings(problem, tone)) most = std::max(most, value_of(loading, prices));
  return most;
}

std::optional<double> enumerated_optimum(Problem const& problem) {
  std::vector<std::vector<Loading>> tones(problem.tones);
  for (int k = 0; k < problem.tones; ++k) tones[k] = feasible_loadings(problem, k);
  std::optional<double> best;
  std::function<void(int, Loading const&)> const visit = [&](int k, Loading const& sum) {
    if (k == problem.tones) {
      auto const value = objective_of(problem, sum.bits, sum.power_w);
      if (value && (!best || (problem.objective == Objective::min_power ? *value < *best : *value > *best)))
        best = value;
      return;
    }
    Loading next = sum;
    for (Loading const& loading : tones[k]) {
      bool affordable = true;
      for (std::size_t n = 0; n < sum.bits.size(); ++n) {
        next.bits[n] = sum.bits[n] + loading.bits[n];
        next.power_w[n] = sum.power_w[n] + loading.power_w[n];
        affordable = affordable && next.power_w[n] <= problem.lines[n].power_budget_w;
      }
      if (affordable) visit(k + 1, next);
    }
  };
  visit(0, tones[0][0]);
  return best;
}

double dual_bound(Problem const& problem, Solution const& solution) {
  bool const against_targets = solution.status == Status::infeasible;
  bool const summed = problem.objective == Objective::weighted_sum && !against_targets;
  bool const saving = problem.objective == Objective::min_power && !against_targets;
  bool const levelled = problem.objective == Objective::max_min && !against_targets;
  tone::Prices prices;
  double value = 0;
  for (std::size_t n = 0; n < problem.lines.size(); ++n) {
    Line const& line = problem.lines[n];
    LineResult const& result = solution.lines[n];
    prices.per_bit.push_back(result.rate_price + (summed ? line.weight : 0));
    prices.per_watt.push_back(result.power_price + (saving ? 1 : 0));
    double const level = levelled ? solution.bound.value_or(0) * line.weight : 0;
    value += result.power_price * line.power_budget_w -
             result.rate_price * std::max(level, static_cast<double>(line.min_bits_per_symbol));
  }
  for (int k = 0; k < problem.tones; ++k) value += tone_maximum(problem, k, prices);
  return saving ? -value : value + (levelled ? solution.bound.value_or(0) : 0);
}

std::int64_t greedy_bits(Problem const& problem, int line) {
  std::size_t const size = problem.lines.size();
  std::vector<double> costs;
  for (std::size_t i = line; i < problem.noise_w.size(); i += size) {
    double const first = problem.lines[line].gap * problem.noise_w[i] / problem.gains[i * size + line];
    for (int b = 1; b <= problem.lines[line].max_bits && first * (std::pow(2, b) - 1) <= mask_of(problem, i); ++b) {
      costs.push_back(first * std::pow(2, b - 1));
    }
  }
  std::sort(costs.begin(), costs.end());
  std::int64_t bits = 0;
  double spent = 0;
  for (double const cost : costs) bits += (spent += cost) <= problem.lines[line].power_budget_w ? 1 : 0;
  return bits;
}

void expect_valid(Problem const& problem, Solution const& solution) {
  std::size_t const size = problem.lines.size();
  std::vector<int> bits(size);
  std::vector<double> watts(size);
  ASSERT_EQ(solution.bits.size(), problem.noise_w.size());
  for (std::size_t i = 0; i < solution.bits.size(); ++i) {
    std::size_t const n = i % size;
    double heard = problem.noise_w[i];
    for (std::size_t m = 0; m < size; ++m)
      heard += m == n ? 0 : problem.gains[i * size + m] * solution.power_w[i - n + m];
    double const needed = problem.lines[n].gap * (std::pow(2, solution.bits[i]) - 1);
    ASSERT_GE(problem.gains[i * size + n] * solution.power_w[i] / heard, needed * (1 - 1e-9));
    ASSERT_LE(solution.power_w[i], mask_of(problem, i));
    ASSERT_LE(solution.bits[i], problem.lines[n].max_bits);
    bits[n] += solution.bits[i];
    watts[n] += solution.power_w[i];
  }
  for (std::size_t n = 0; n < size; ++n) {
    ASSERT_LE(watts[n], problem.lines[n].power_budget_w);
    ASSERT_EQ(bits[n], solution.lines[n].bits_per_symbol);
  }
  auto const objective = objective_of(problem, bits, watts);
  ASSERT_EQ(objective.has_value(), solution.status == Status::certified || solution.status == Status::feasible);
  ASSERT_NEAR(objective.value_or(solution.objective), solution.objective, 1e-12 * solution.objective);
}

}  // namespace tonewise::test
