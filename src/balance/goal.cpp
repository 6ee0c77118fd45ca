#include "balance/goal.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tonewise::balance {
namespace {

template <class T>
std::vector<T> of_lines(tone::Model const& model, T Line::*member) {
  std::vector<T> values;
  for (Line const& line : model.problem.lines) values.push_back(line.*member);
  return values;
}

/// The watts that the last bit of a line's target costs without crosstalk.
double last_bit_watts(tone::Model const& model, int line, std::int64_t target) {
  std::vector<double> costs;
  for (int k = 0; k < model.tones; ++k) {
    std::size_t const i = model.at(k, line);
    for (int b = 0; b < model.top_bits[i]; ++b) costs.push_back(std::ldexp(model.noise_w[i], b));
  }
  if (target == 0 || costs.empty()) return 0;
  auto const last = costs.begin() + (std::min(target, static_cast<std::int64_t>(costs.size())) - 1);
  std::nth_element(costs.begin(), last, costs.end());
  return *last;
}

/// Covers the rounding in one tone's maximum, which on nearly singular tones has reached 6e-7 of a bit's price.
/// Where no line's first bit pays even without crosstalk, the maximum is exactly 0.
double rounding_margin(tone::Model const& model, Prices const& prices, int tone) {
  double dearest = 0;
  for (int n = 0; n < model.lines; ++n) {
    std::size_t const i = model.at(tone, n);
    if (model.top_bits[i] > 0 && prices.per_bit[n] > (1 - 1e-9) * prices.per_watt[n] * model.noise_w[i]) {
      dearest = std::max(dearest, prices.per_bit[n]);
    }
  }
  return 1e-5 * dearest;
}

}  // namespace

Goal::Goal(tone::Model const& source)
    : Goal(source, source.problem.objective, of_lines(source, &Line::weight),
           of_lines(source, &Line::min_bits_per_symbol)) {}

Goal::Goal(tone::Model const& source, Objective kind, std::vector<double> weights, std::vector<std::int64_t> targets)
    : model(source),
      objective(kind),
      weight(std::move(weights)),
      target(std::move(targets)),
      power_row(model.lines),
      rate_row(model.lines, -1),
      reward_per_bit(model.lines) {
  if (objective == Objective::min_power) std::fill(weight.begin(), weight.end(), 0);
  for (Line const& line : model.problem.lines) usage_per_watt.push_back(model.tones / line.power_budget_w);
  form_groups();
  std::vector<double> const bit_price = scale_rewards();
  for (auto const& group : groups) add_rows(group, bit_price[group.front()]);
}

Goal Goal::share_of_targets() const {
  return {model, Objective::max_min, {target.begin(), target.end()}, std::vector<std::int64_t>(model.lines)};
}

void Goal::form_groups() {
  for (int n = 0; n < model.lines; ++n) {
    auto const group = std::find_if(groups.begin(), groups.end(), [&](auto const& members) {
      int const m = members.front();
      return model.first_twin[m] == model.first_twin[n] && weight[m] == weight[n] && target[m] == target[n] &&
             usage_per_watt[m] == usage_per_watt[n];
    });
    if (group == groups.end()) {
      groups.push_back({n});
    } else {
      group->push_back(n);
    }
  }
}

/// Chooses the unit of reward so that a bit is worth about 1. Returns a guess at each line's price for a bit.
std::vector<double> Goal::scale_rewards() {
  std::vector<double> bit_price(model.lines, 1);
  if (objective == Objective::max_min) {
    score_per_reward = 1 / std::accumulate(weight.begin(), weight.end(), 0.0);
    return bit_price;
  }
  bool const saving = objective == Objective::min_power;
  for (int n = 0; n < model.lines; ++n) bit_price[n] = saving ? last_bit_watts(model, n, target[n]) : weight[n];
  double const dearest = *std::max_element(bit_price.begin(), bit_price.end());
  score_per_reward = dearest > 0 ? dearest : 1;
  cost_per_watt = saving ? 1 / score_per_reward : 0;
  for (int n = 0; n < model.lines; ++n) {
    reward_per_bit[n] = weight[n] / score_per_reward;
    bit_price[n] = bit_price[n] > 0 ? bit_price[n] / score_per_reward : 1;
  }
  return bit_price;
}

void Goal::add_rows(std::vector<int> const& group, double bit_price) {
  int const first = group.front();
  auto const size = static_cast<double>(group.size());
  auto const add_row = [&](std::vector<int>& row_of, double row_limit, double guess, double scale) {
    for (int const n : group) row_of[n] = rows();
    limit.push_back(row_limit);
    first_duals.push_back(guess);
    dual_scale.push_back(scale);
  };
  int alive = 0;
  for (int k = 0; k < model.tones; ++k) alive += model.top_bits[model.at(k, first)] > 0 ? 1 : 0;
  // Water-filling puts about a bit's worth of priced power on each tone that is in use.
  double const watt_price = bit_price * std::max(alive, 1) / model.tones;
  bool const spends = objective != Objective::min_power && (weight[first] > 0 || target[first] > 0);
  add_row(power_row, size * model.tones, spends ? watt_price : 0, watt_price);
  bool const levelled = objective == Objective::max_min;
  if (target[first] > 0 || (levelled && weight[first] > 0)) {
    add_row(rate_row, levelled ? 0 : -size * static_cast<double>(target[first]),
            reward_per_bit[first] > 0 ? 0 : bit_price, reward_per_bit[first] > 0 ? 1 : bit_price);
  }
}

bool Goal::has_targets() const {
  return std::any_of(target.begin(), target.end(), [](auto bits) { return bits > 0; });
}

Prices Goal::prices(std::vector<double> const& duals) const {
  Prices result{reward_per_bit, usage_per_watt};
  for (int n = 0; n < model.lines; ++n) {
    if (rate_row[n] >= 0) result.per_bit[n] += duals[rate_row[n]];
    result.per_watt[n] = cost_per_watt + duals[power_row[n]] * usage_per_watt[n];
  }
  return result;
}

double Goal::column(Bits const* bits, double const* power_w, double* usage) const {
  double reward = 0;
  for (int n = 0; n < model.lines; ++n) {
    reward += reward_per_bit[n] * bits[n] - cost_per_watt * power_w[n];
    usage[power_row[n]] += usage_per_watt[n] * power_w[n];
    if (rate_row[n] >= 0) usage[rate_row[n]] -= bits[n];
  }
  return reward;
}

std::vector<std::vector<double>> Goal::demands() const {
  if (objective != Objective::max_min) return {};
  double const heaviest = *std::max_element(weight.begin(), weight.end());
  std::vector<double> levels{0, 2.0 * most_bits * model.tones / heaviest};  // The second is out of reach.
  for (auto const& group : groups) {
    int const n = group.front();
    double const level = weight[n] > 0 ? static_cast<double>(target[n]) / weight[n] : 0;
    if (level > 0 && level < levels[1]) levels.push_back(level);
  }
  std::vector<std::vector<double>> columns;
  for (double const level : levels) {
    auto& column = columns.emplace_back(1 + rows());
    column[0] = level / score_per_reward;
    for (int n = 0; n < model.lines; ++n) {
      if (rate_row[n] >= 0) column[1 + rate_row[n]] += std::max(level * weight[n], static_cast<double>(target[n]));
    }
  }
  return columns;
}

Proof Goal::prove(std::vector<double> const& duals, tone::Sweep const& sweep) const {
  // Everything is summed apart from what is subtracted, so that one relative margin covers the sums' rounding.
  double worth = 0;
  double owed = 0;
  for (int k = 0; k < model.tones; ++k) worth += sweep.upper[k] + rounding_margin(model, sweep.prices, k);
  Proof proof{0, std::vector<double>(model.lines), std::vector<double>(model.lines)};
  for (int n = 0; n < model.lines; ++n) {
    proof.power_price[n] = duals[power_row[n]] * usage_per_watt[n] * score_per_reward;
    proof.rate_price[n] = rate_row[n] >= 0 ? duals[rate_row[n]] * score_per_reward : 0;
    worth += duals[power_row[n]] * model.tones;
    owed += proof.rate_price[n] * static_cast<double>(target[n]);
  }
  worth *= score_per_reward * (1 + 4 * limit_slack);
  if (objective == Objective::max_min) return prove_level(worth, std::move(proof));
  proof.score = worth - owed;
  if (objective == Objective::min_power) proof.score = std::min(proof.score, 0.0);
  return proof;
}

/// Rates priced at rate_price are worth at most `worth`, so the level is at most where its demands cost that much.
Proof Goal::prove_level(double worth, Proof proof) const {
  // The cost is convex in the level, so Newton's method from above lands on it piece by piece, and never below.
  proof.score = HUGE_VAL;
  double slope = 0;
  for (int piece = 0; piece <= model.lines; ++piece) {
    double rising = 0;
    double fixed = 0;
    for (int n = 0; n < model.lines; ++n) {
      bool const rises = weight[n] > 0 && proof.score * weight[n] >= static_cast<double>(target[n]);
      (rises ? rising : fixed) += proof.rate_price[n] * (rises ? weight[n] : static_cast<double>(target[n]));
    }
    if (rising == 0) break;
    slope = rising;
    proof.score = (worth - fixed) / slope;
  }
  for (int n = 0; n < model.lines && slope > 0; ++n) {
    proof.power_price[n] /= slope;
    proof.rate_price[n] /= slope;
  }
  return proof;
}

Merit Goal::merit(Totals const& totals) const {
  Merit result{0, objective == Objective::max_min ? HUGE_VAL : 0};
  for (int n = 0; n < model.lines; ++n) {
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
  for (Line const& line : model.problem.lines) least -= objective == Objective::min_power ? line.power_budget_w : 0;
  return least;
}

}  // namespace tonewise::balance
