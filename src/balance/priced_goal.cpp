#include "balance/priced_goal.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "problem/alone.hpp"

namespace tonewise::balance {
namespace {

/// A fair line is first taken to get this share of what it could have alone.
constexpr double first_fair_share = 0.5;

/// The logarithm of its rate is mixed from points on either side of the rate that its price asks for. The nearest are
/// this far off in the logarithm, and each of the others is further by the second factor.
constexpr double nearest_fair_point = 1e-3;
constexpr double fair_point_growth = 1.4;
constexpr int fair_points_each_side = 28;

/// The watts that the last bit of a line's target costs without crosstalk.
double last_bit_watts(tone::Model const& model, int line, double target) {
  if (is_continuous(model.problem) && target > 0) {
    double const level_w = fill_with_water(model.problem.lines[line], lone_tones(model.problem, line), target).level_w;
    return std::isfinite(level_w) ? level_w * nats_per_bit : 0;
  }
  std::vector<double> costs;
  for (int k = 0; k < model.tones; ++k) {
    std::size_t const i = model.at(k, line);
    for (int b = 0; b < model.top_bits[i]; ++b) costs.push_back(std::ldexp(model.noise_w[i], b));
  }
  if (target == 0 || costs.empty()) return 0;
  auto const last =
      costs.begin() + static_cast<std::ptrdiff_t>(std::min(target, static_cast<double>(costs.size())) - 1);
  std::nth_element(costs.begin(), last, costs.end());
  return *last;
}

}  // namespace

PricedGoal::PricedGoal(tone::Model const& source, Goal goal)
    : Goal(std::move(goal)),
      model(source),
      power_row(model.lines),
      rate_row(model.lines, no_row),
      reward_per_bit(model.lines) {
  for (Line const& line : model.problem.lines) usage_per_watt.push_back(model.tones / line.power_budget_w);
  form_groups();
  std::vector<double> const bit_price = scale_rewards();
  for (auto const& group : groups) add_rows(group, bit_price[group.front()]);
}

void PricedGoal::form_groups() {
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
std::vector<double> PricedGoal::scale_rewards() {
  std::vector<double> bit_price(model.lines, 1);
  if (objective == Objective::max_min) {
    score_per_reward = 1 / std::accumulate(weight.begin(), weight.end(), 0.0);
    return bit_price;
  }
  if (objective == Objective::proportional_fair) {
    double all_bits = 0;
    for (int n = 0; n < model.lines; ++n) {
      most_rate_.push_back(bits_alone(problem, n));
      if (weight[n] > 0) all_bits += first_fair_share * most_rate_[n];
    }
    score_per_reward = scale_of(0) / all_bits;
    for (int n = 0; n < model.lines; ++n) {
      if (weight[n] > 0) bit_price[n] = weight[n] / (first_fair_share * most_rate_[n]) / score_per_reward;
    }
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

void PricedGoal::add_rows(std::vector<int> const& group, double bit_price) {
  int const first = group.front();
  auto const size = static_cast<double>(group.size());
  auto const add_row = [&](std::vector<int>& row_of, double row_limit, double guess, double scale) {
    for (int const n : group) row_of[n] = rows();
    limit.push_back(row_limit);
    first_duals.push_back(guess);
    dual_scale.push_back(scale);
  };
  int usable_tones = 0;
  for (int k = 0; k < model.tones; ++k) usable_tones += model.top_bits[model.at(k, first)] > 0 ? 1 : 0;
  // Water-filling puts about a bit's worth of priced power on each tone that is in use.
  double const watt_price = bit_price * std::max(usable_tones, 1) / model.tones;
  bool const spends = objective != Objective::min_power && (weight[first] > 0 || target[first] > 0);
  add_row(power_row, size * model.tones, spends ? watt_price : 0, watt_price);
  // The objective's own columns ask for these lines' bits, and for their targets too.
  bool const asked =
      objective == Objective::max_min || (objective == Objective::proportional_fair && weight[first] > 0);
  if (target[first] > 0 || (asked && weight[first] > 0)) {
    add_row(rate_row, asked ? 0 : -size * target[first], reward_per_bit[first] > 0 ? 0 : bit_price,
            reward_per_bit[first] > 0 ? 1 : bit_price);
  }
}

Prices PricedGoal::prices(std::vector<double> const& duals) const {
  Prices result{reward_per_bit, usage_per_watt};
  for (int n = 0; n < model.lines; ++n) {
    if (rate_row[n] != no_row) result.per_bit[n] += duals[rate_row[n]];
    result.per_watt[n] = cost_per_watt + duals[power_row[n]] * usage_per_watt[n];
  }
  return result;
}

std::vector<PricedGoal::Block> PricedGoal::objective_blocks(std::vector<double> const& duals) const {
  if (objective == Objective::max_min) return {level_block()};
  std::vector<Block> blocks;
  for (auto const& group : groups) {
    if (objective == Objective::proportional_fair && weight[group.front()] > 0)
      blocks.push_back(fair_block(group, duals[rate_row[group.front()]]));
  }
  return blocks;
}

PricedGoal::Block PricedGoal::fair_block(std::vector<int> const& group, double dual) const {
  int const n = group.front();
  auto const size = static_cast<double>(group.size());
  // Past what the line can have, so that its price never has to be 0.
  double const most = std::max(2 * most_rate_[n], target[n]);
  double const asked = std::clamp(weight[n] / score_per_reward / dual, target[n], most);
  Block block;
  auto const add = [&](double rate) {
    rate = std::clamp(rate, target[n], most);
    auto& column = block.emplace_back(1 + rows());
    column[0] = size * weight[n] * fair_utility(rate) / score_per_reward;
    column[1 + rate_row[n]] = size * rate;
  };
  for (double const rate : {0.0, asked, most}) add(rate);
  double offset = nearest_fair_point;
  for (int point = 0; point < fair_points_each_side; ++point, offset *= fair_point_growth) {
    if (asked * std::exp(-offset) > target[n]) add(asked * std::exp(-offset));
    if (asked * std::exp(offset) < most) add(asked * std::exp(offset));
  }
  return block;
}

/// The rates that a common level needs are piecewise linear in it, and these are the ends of the pieces.
PricedGoal::Block PricedGoal::level_block() const {
  auto const heaviest = static_cast<int>(std::max_element(weight.begin(), weight.end()) - weight.begin());
  double most = 0;
  for (int k = 0; k < model.tones; ++k)
    most += is_continuous(problem) ? std::max(model.top_rate(k, heaviest), 1.0) : most_bits;
  double const out_of_reach = 2 * most / weight[heaviest];
  std::vector<double> levels{0, out_of_reach};
  for (auto const& group : groups) {
    int const n = group.front();
    double const level = weight[n] > 0 ? target[n] / weight[n] : 0;
    if (level > 0 && level < out_of_reach) levels.push_back(level);
  }
  Block columns;
  for (double const level : levels) {
    auto& column = columns.emplace_back(1 + rows());
    column[0] = level / score_per_reward;
    for (int n = 0; n < model.lines; ++n) {
      if (rate_row[n] != no_row) column[1 + rate_row[n]] += std::max(level * weight[n], target[n]);
    }
  }
  return columns;
}

Proof PricedGoal::prove(std::vector<double> const& duals, std::vector<double> const& tone_maxima,
                        certificate::ProofTrees const& trees) const {
  Prices const at = prices(duals);
  certificate::DualTerms terms{{}, {}, score_per_reward, at, tone_maxima, trees, {}};
  for (int n = 0; n < model.lines; ++n) {
    terms.power_price.push_back(duals[power_row[n]] * usage_per_watt[n] * score_per_reward);
    terms.rate_price.push_back(rate_row[n] != no_row ? duals[rate_row[n]] * score_per_reward : 0);
    terms.budget_values.push_back(duals[power_row[n]] * model.tones);  // A whole budget uses `tones` of its row.
  }
  return certificate::dual_bound(*this, std::move(terms), model.first_bit_w);
}

}  // namespace tonewise::balance
