#include "balance/rounding/tabu_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "certificate/tolerances.hpp"

namespace tonewise::balance {
namespace {

// The penalty on a constraint grows at each step while it is broken, and fades while it holds, within these limits.
constexpr double penalty_growth = 1.2;
constexpr double penalty_decay = 0.9;
constexpr double least_penalty = 0.05;
constexpr double most_penalty = 1e4;

/// A constraint's penalty is scaled by its dual, or by this share of a typical one if that is more.
constexpr double least_scale_share = 0.1;

/// Identical lines' rates may drift this share from their mean. The penalty on that has at least the second as scale.
constexpr double twin_drift = 0.006;
constexpr double least_twin_scale = 1e-3;

/// A level times a weight that is this far under a whole number of bits is that number, but for rounding.
constexpr double whole_bit_tolerance = 1e-9;

/// A loading that has been left is tabu for up to about this many steps.
constexpr int most_tenure = 10;

/// The run is looked at after steps that have visited this many (option, line) entries in all.
constexpr std::size_t entries_per_look = 200'000'000;

/// per_bit * bits + per_watt * power <= limit, for one line's totals.
struct Constraint {
  enum class Kind { budget, target, max_min_level, evenness };

  Kind kind;
  int line;
  double per_bit = 0;
  double per_watt = 0;
  double limit = 0;
  double price = 0;
  double scale = 0;             ///< About what its price would be if it were binding.
  double surcharge = 1;         ///< Going over the limit costs price + surcharge * scale.
  std::vector<float> change{};  ///< What each option adds to its left side.
  float most_change = 0;        ///< No option adds more.

  double excess(Totals const& totals) const {
    return per_bit * static_cast<double>(totals.bits[line]) + per_watt * totals.power_w[line] - limit;
  }
};

class TabuSearch {
 public:
  TabuSearch(PricedGoal const& goal, std::vector<double> const& duals, Loadings const& options, TabuRules const& rules,
             Allocation& current, std::optional<Answer>& best)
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
    if (rules.twin_rates == TwinRates::even) add_evenness();
    for (auto& constraint : constraints_) constraint.change.resize(options.size());
    for (int option = 0; option < options.size(); ++option) assess(option);
    raise_level();
    note_if_best();
  }

  void step() {
    cost_ = own_cost_;
    for (auto& constraint : constraints_) {
      if (constraint.kind == Constraint::Kind::target && goal_.objective == Objective::proportional_fair)
        charge_utility(constraint);
      auto const excess = static_cast<float>(constraint.excess(current_.totals));
      constraint.surcharge =
          std::clamp(constraint.surcharge * (excess > 0 ? penalty_growth : penalty_decay), least_penalty, most_penalty);
      if (excess + constraint.most_change <= 0) continue;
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
  /// For proportional fairness, adds to each option's cost the utility that it takes from the constraint's line.
  void charge_utility(Constraint const& rate) {
    auto const bits = static_cast<double>(current_.totals.bits[rate.line]);
    double const weight = goal_.weight[rate.line] / goal_.score_per_reward;
    std::array<float, 2 * most_bits + 1> loss{};
    for (int fewer = -most_bits; fewer <= most_bits; ++fewer)
      loss[most_bits + fewer] = static_cast<float>(weight * (fair_utility(bits) - fair_utility(bits - fewer)));
    for (std::size_t j = 0; j < cost_.size(); ++j) cost_[j] += loss[most_bits + static_cast<int>(rate.change[j])];
  }

  void add_limits(std::vector<double> const& duals) {
    auto const add = [&](Constraint::Kind kind, int line, int row) -> Constraint& {
      Constraint& added = constraints_.emplace_back(Constraint{kind, line});
      added.price = duals[row];
      added.scale = std::max(duals[row], least_scale_share * goal_.dual_scale[row]);
      return added;
    };
    bool const max_min = goal_.objective == Objective::max_min;
    for (int n = 0; n < goal_.model.lines; ++n) {
      Constraint& budget = add(Constraint::Kind::budget, n, goal_.power_row[n]);
      budget.per_watt = goal_.usage_per_watt[n];
      budget.limit = goal_.model.tones * (1 + certificate::limit_slack / 2);
      if (goal_.rate_row[n] == PricedGoal::no_row) continue;
      Constraint& rate =
          add(max_min ? Constraint::Kind::max_min_level : Constraint::Kind::target, n, goal_.rate_row[n]);
      rate.per_bit = -1;
      rate.limit = -goal_.target[n];
    }
  }

  /// Identical lines may drift a little from their mean, and no further than they already are.
  void add_evenness() {
    for (auto const& group : goal_.groups) {
      if (group.size() == 1) continue;
      double mean = 0;
      for (int const n : group)
        mean += static_cast<double>(current_.totals.bits[n]) / static_cast<double>(group.size());
      double const drift = std::max(1.0, twin_drift * mean);
      for (int const n : group) {
        auto const bits = static_cast<double>(current_.totals.bits[n]);
        auto const add = [&](double per_bit, double limit) {
          Constraint& added = constraints_.emplace_back(Constraint{Constraint::Kind::evenness, n, per_bit});
          added.limit = limit;
          added.scale = std::max(prices_.per_bit[n], least_twin_scale);
        };
        add(1, std::max(bits, std::floor(mean + drift)));
        add(-1, -std::min(bits, std::ceil(mean - drift)));
      }
    }
  }

  /// For max-min, the rate limits ask for the next level above the best so far, or at first for the present one.
  void raise_level() {
    bool const reached = best_ && best_->merit.meets_targets();
    double const level = reached ? best_->merit.score : goal_.merit(current_.totals).score;
    for (auto& constraint : constraints_) {
      if (constraint.kind != Constraint::Kind::max_min_level) continue;
      double const weight = goal_.weight[constraint.line];
      double const needed = std::floor(level * weight + whole_bit_tolerance) + (reached && weight > 0 ? 1 : 0);
      constraint.limit = -std::max(needed, goal_.target[constraint.line]);
    }
  }

  /// Works out what taking an option would change. Its cost counts the lost Lagrangian too, which steers across
  /// plateaus.
  void assess(int option) {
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
      constraint.most_change = std::max(constraint.most_change, constraint.change[option]);
    }
  }

  void take(int option) {
    int const k = options_.tone[option];
    current_.set(k, options_.bits_of(option), options_.power_of(option));
    auto const [first, last] = std::equal_range(options_.tone.begin(), options_.tone.end(), k);
    std::int64_t const tenure = 1 + static_cast<std::int64_t>(random_() % most_tenure);
    for (auto at = first; at != last; ++at) {
      int const other = static_cast<int>(at - options_.tone.begin());
      // The loading just left is barred for longer than the tone's other ones.
      bool const left = own_cost_[other] == HUGE_VALF;
      free_at_[other] = std::max(free_at_[other], steps_ + (left ? 2 + tenure : tenure / 4));
      assess(other);
    }
    note_if_best();
  }

  void note_if_best() {
    // An answer may miss a rate, which its merit then shows. It must keep the other constraints.
    for (Constraint const& constraint : constraints_) {
      bool const hard = constraint.kind == Constraint::Kind::budget || constraint.kind == Constraint::Kind::evenness;
      if (hard && constraint.excess(current_.totals) > 0) return;
    }
    Merit const merit = goal_.merit(current_.totals);
    if (best_ && !merit.beats(best_->merit)) return;
    best_ = Answer{current_, merit};
    raise_level();
  }

  PricedGoal const& goal_;
  Prices prices_;
  Loadings const& options_;
  Allocation& current_;
  std::optional<Answer>& best_;
  std::mt19937 random_;
  std::vector<Constraint> constraints_;

  // The next three have an entry for each option. Floats only choose the moves; the totals that decide feasibility are
  // doubles.
  std::vector<float> own_cost_, cost_;
  std::vector<std::int64_t> free_at_;
  std::int64_t steps_ = 0;
};

}  // namespace

void tabu_search(PricedGoal const& goal, std::vector<double> const& duals, Loadings const& options,
                 TabuRules const& rules, Allocation& current, std::optional<Answer>& best) {
  TabuSearch search(goal, duals, options, rules, current, best);
  auto const done = [&] { return best && best->merit.meets_targets() && best->merit.score >= rules.enough; };
  std::int64_t const steps_per_look = 1 + entries_per_look / (options.power_w.size() + 1);
  for (std::int64_t step = 1; step <= rules.steps && !done(); ++step) {
    search.step();
    if (step % steps_per_look == 0 && !rules.watch(static_cast<double>(step) / static_cast<double>(rules.steps)))
      return;
  }
}

}  // namespace tonewise::balance
