#include "balance/rounding/tabu_search.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace tonewise::balance {
namespace {

/// per_bit * bits + per_watt * power <= limit, for one line's totals.
struct Constraint {
  int line;
  double per_bit;
  double per_watt;
  double limit;
  double price;
  double scale;  ///< What its price would be if it mattered.
  bool levelled = false;
  double surcharge = 1;         ///< Going over costs price + surcharge * scale.
  std::vector<float> change{};  ///< Per option.

  double excess(Totals const& totals) const {
    return per_bit * static_cast<double>(totals.bits[line]) + per_watt * totals.power_w[line] - limit;
  }
};

class ExchangeSearch {
 public:
  ExchangeSearch(Goal const& goal, std::vector<double> const& duals, Loadings const& options,
                 ExchangeRules const& rules, Allocation& current, std::optional<Answer>& best)
      : goal_(goal),
        prices_(goal.prices(duals)),
        options_(options),
        current_(current),
        best_(best),
        random_(rules.seed),
        own_cost_(options.size()),
        cost_(options.size()),
        free_at_(options.size()) {
    add_limits(duals);
    if (rules.keep_twins_even) add_evenness();
    for (auto& constraint : constraints_) constraint.change.resize(options.size());
    for (int option = 0; option < options.size(); ++option) rate(option);
    raise_level();
    note_if_best();
  }

  void step() {
    cost_ = own_cost_;
    for (auto& constraint : constraints_) {
      auto const excess = static_cast<float>(constraint.excess(current_.totals));
      constraint.surcharge = std::clamp(constraint.surcharge * (excess > 0 ? 1.2 : 0.9), 0.05, 1e4);
      auto const penalty = static_cast<float>(constraint.price + constraint.surcharge * constraint.scale);
      float const* const change = constraint.change.data();
      for (std::size_t j = 0; j < cost_.size(); ++j) cost_[j] += penalty * std::max(excess + change[j], 0.0F);
    }
    int chosen = -1;
    float least = HUGE_VALF;
    for (int j = 0; j < options_.size(); ++j) {
      if (cost_[j] < least && free_at_[j] <= steps_) {
        least = cost_[j];
        chosen = j;
      }
    }
    ++steps_;
    if (chosen >= 0) take(chosen);
  }

 private:
  void add_limits(std::vector<double> const& duals) {
    for (int n = 0; n < goal_.model.lines; ++n) {
      auto const add = [&](int row, double per_bit, double per_watt, double limit, bool levelled) {
        double const scale = std::max(duals[row], 0.1 * goal_.dual_scale[row]);
        constraints_.push_back({n, per_bit, per_watt, limit, duals[row], scale, levelled});
      };
      add(goal_.power_row[n], 0, goal_.usage_per_watt[n], goal_.model.tones * (1 + limit_slack / 2), false);
      if (goal_.rate_row[n] < 0) continue;
      add(goal_.rate_row[n], -1, 0, -static_cast<double>(goal_.target[n]), goal_.objective == Objective::max_min);
    }
    limit_count_ = constraints_.size();
  }

  /// Identical lines may drift a little from their mean, and no further than they already are.
  void add_evenness() {
    for (auto const& group : goal_.groups) {
      if (group.size() == 1) continue;
      double mean = 0;
      for (int const n : group)
        mean += static_cast<double>(current_.totals.bits[n]) / static_cast<double>(group.size());
      double const drift = std::max(1.0, 0.006 * mean);
      for (int const n : group) {
        auto const bits = static_cast<double>(current_.totals.bits[n]);
        double const scale = std::max(prices_.per_bit[n], 1e-3);
        constraints_.push_back({n, 1, 0, std::max(bits, std::floor(mean + drift)), 0, scale});
        constraints_.push_back({n, -1, 0, -std::min(bits, std::ceil(mean - drift)), 0, scale});
      }
    }
  }

  /// For max-min, the rate limits ask for the next level above the best so far, or at first for the present one.
  void raise_level() {
    bool const reached = best_ && best_->merit.shortfall == 0;
    double const level = reached ? best_->merit.score : goal_.merit(current_.totals).score;
    for (auto& constraint : constraints_) {
      if (!constraint.levelled) continue;
      double const weight = goal_.weight[constraint.line];
      double const needed = std::floor(level * weight + 1e-9) + (reached && weight > 0 ? 1 : 0);
      constraint.limit = -std::max(needed, static_cast<double>(goal_.target[constraint.line]));
    }
  }

  /// What taking an option would change. Its cost counts the lost Lagrangian too, which steers across plateaus.
  void rate(int option) {
    int const k = options_.tone[option];
    auto const more_bits = [&](int n) { return options_.bits_of(option)[n] - current_.tones.bits_of(k)[n]; };
    auto const more_watts = [&](int n) { return options_.power_of(option)[n] - current_.tones.power_of(k)[n]; };
    double cost = 0;
    bool differs = false;
    for (int n = 0; n < options_.lines; ++n) {
      differs |= more_bits(n) != 0;
      cost += (goal_.cost_per_watt + prices_.per_watt[n]) * more_watts(n) -
              (goal_.reward_per_bit[n] + prices_.per_bit[n]) * more_bits(n);
    }
    own_cost_[option] = differs ? static_cast<float>(cost) : HUGE_VALF;
    for (auto& constraint : constraints_) {
      int const n = constraint.line;
      constraint.change[option] =
          static_cast<float>(constraint.per_bit * more_bits(n) + constraint.per_watt * more_watts(n));
    }
  }

  void take(int option) {
    int const k = options_.tone[option];
    current_.set(k, options_.bits_of(option), options_.power_of(option));
    auto const [first, last] = std::equal_range(options_.tone.begin(), options_.tone.end(), k);
    std::int64_t const tenure = 1 + static_cast<std::int64_t>(random_() % 10);
    for (auto at = first; at != last; ++at) {
      int const other = static_cast<int>(at - options_.tone.begin());
      // The loading just left is barred for longer than the tone's other ones.
      bool const left = own_cost_[other] == HUGE_VALF;
      free_at_[other] = std::max(free_at_[other], steps_ + (left ? 2 + tenure : tenure / 4));
      rate(other);
    }
    note_if_best();
  }

  void note_if_best() {
    for (std::size_t i = 0; i < constraints_.size(); ++i) {
      bool const binding = i >= limit_count_ || constraints_[i].per_watt > 0;
      if (binding && constraints_[i].excess(current_.totals) > 0) return;
    }
    Merit const merit = goal_.merit(current_.totals);
    if (best_ && !merit.beats(best_->merit)) return;
    best_ = Answer{current_, merit};
    raise_level();
  }

  Goal const& goal_;
  Prices prices_;
  Loadings const& options_;
  Allocation& current_;
  std::optional<Answer>& best_;
  std::mt19937 random_;
  std::vector<Constraint> constraints_;
  std::size_t limit_count_ = 0;
  // Per option. Floats only choose the moves; the totals that decide feasibility are doubles.
  std::vector<float> own_cost_, cost_;
  std::vector<std::int64_t> free_at_;
  std::int64_t steps_ = 0;
};

}  // namespace

void search_exchanges(Goal const& goal, std::vector<double> const& duals, Loadings const& options,
                      ExchangeRules const& rules, Allocation& current, std::optional<Answer>& best) {
  ExchangeSearch search(goal, duals, options, rules, current, best);
  auto const done = [&] { return best && best->merit.shortfall == 0 && best->merit.score >= rules.enough; };
  std::int64_t const steps_per_look = 1 + 200'000'000 / (options.power_w.size() + 1);
  for (std::int64_t step = 1; step <= rules.steps && !done(); ++step) {
    search.step();
    if (step % steps_per_look == 0 && !rules.watch(static_cast<double>(step) / static_cast<double>(rules.steps)))
      return;
  }
}

}  // namespace tonewise::balance
