#include "balance/breakpoints/profiles.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "certificate/sinr.hpp"
#include "certificate/tolerances.hpp"

namespace tonewise::balance {
namespace {

/// A wanted level this little under a whole step is on it, but for rounding in the logarithm.
constexpr double level_tolerance = 1e-6;

// A new knot goes where the fit is worst. Being over the mask counts this many times more than missing the wanted
// level, and where the fit is perfect a knot's distance from the others, as a share of the band, counts this much.
constexpr double mask_weight = 10;
constexpr double spread_weight = 40;

}  // namespace

ProfileSet::ProfileSet(tone::Model const& model, ProfileGrid const& grid, std::vector<PsdProfile> profiles,
                       std::size_t most_knots, std::vector<double> const& start_w)
    : model_(model),
      grid_(grid),
      profiles_(std::move(profiles)),
      profile_of_(model.lines),
      on_(start_w.size()),
      power_w_(start_w.size()),
      interference_w_(model.problem.noise_w),
      totals_(Allocation(model).totals) {
  for (std::size_t p = 0; p < profiles_.size(); ++p) {
    Shared& shared =
        shared_.emplace_back(Shared{HUGE_VAL, std::vector(model.tones, HUGE_VAL), std::vector(model.tones, 0.0)});
    for (int const n : profiles_[p].lines) {
      profile_of_[n] = p;
      shared.budget_w =
          std::min(shared.budget_w, model.problem.lines[n].power_budget_w * (1 - certificate::clipping_margin));
      for (int k = 0; k < model.tones; ++k) {
        double const mask_w = model.problem.mask_w[model.at(k, n)];
        on_[model.at(k, n)] = grid.notched(mask_w) ? 0 : 1;
        if (!grid.notched(mask_w))
          shared.mask_w[k] = std::min(shared.mask_w[k], mask_w * (1 + certificate::clipping_margin));
      }
    }
    // The line with the fewest notches spends the most, and stands for the others.
    auto const tones_on = [&](int n) {
      int count = 0;
      for (int k = 0; k < model.tones; ++k) count += on_[model.at(k, n)];
      return count;
    };
    std::stable_sort(profiles_[p].lines.begin(), profiles_[p].lines.end(),
                     [&](int a, int b) { return tones_on(a) > tones_on(b); });
  }
  for (std::size_t p = 0; p < profiles_.size(); ++p) {
    std::vector<Knot> knots = fit(p, most_knots, start_w);
    lower_to_limits(p, knots);
    set_knots(p, knots, 0, model.tones - 1);
  }
}

double ProfileSet::level_at(std::vector<Knot> const& knots, int k) const {
  std::size_t const right = knot_after(knots, k);
  if (right == 0) return knots[0].level;
  auto const hz = [&](int position) { return grid_.frequencies_hz[position]; };
  Knot const& a = knots[right - 1];
  Knot const& b = knots[right];
  return a.level + (b.level - a.level) * (hz(k) - hz(a.position)) / (hz(b.position) - hz(a.position));
}

double ProfileSet::watts_at(std::size_t profile, std::vector<Knot> const& knots, int k) const {
  auto const& lines = profiles_[profile].lines;
  bool const used = std::any_of(lines.begin(), lines.end(), [&](int n) { return on_[model_.at(k, n)] != 0; });
  return used ? grid_.watts(level_at(knots, k)) : 0;
}

/// Smooths the wanted PSD to what so few knots can follow, and then adds knots where the fit is worst.
std::vector<Knot> ProfileSet::fit(std::size_t profile, std::size_t most_knots,
                                  std::vector<double> const& start_w) const {
  int const tones = model_.tones;
  int const reach = tones / static_cast<int>(2 * most_knots);
  auto const level_of = [&](double watts) {
    return std::clamp<double>(10 * std::log10(watts / grid_.watts_at_0_db) / level_step_db, lowest_level, 0);
  };
  std::vector<double> wanted(tones);
  for (int k = 0; k < tones; ++k) {
    double sum = 0;
    int count = 0;
    for (int near = std::max(k - reach, 0); near <= std::min(k + reach, tones - 1); ++near) {
      for (int const n : profiles_[profile].lines) {
        sum += start_w[model_.at(near, n)];
        count += on_[model_.at(near, n)];
      }
    }
    wanted[k] =
        count == 0 && k > 0 ? wanted[k - 1] : level_of(std::min(sum / std::max(count, 1), shared_[profile].mask_w[k]));
  }
  auto const knot_at = [&](int k) { return Knot{k, static_cast<int>(std::floor(wanted[k] + level_tolerance))}; };
  std::vector<Knot> knots{knot_at(0)};
  if (tones > 1) knots.push_back(knot_at(tones - 1));
  while (knots.size() < std::min<std::size_t>(most_knots, tones)) {
    std::pair<double, int> worst{-1, 0};
    for (int k = 1; k < tones - 1; ++k) {
      std::size_t const right = knot_after(knots, k);
      int const room = std::min(k - knots[right - 1].position, knots[right].position - k);
      double const level = level_at(knots, k);
      double const error = std::abs(level - wanted[k]) +
                           mask_weight * std::max(level - level_of(shared_[profile].mask_w[k]), 0.0) +
                           spread_weight * room / tones;
      if (room > 0) worst = std::max(worst, {error, k});
    }
    knots.insert(knots.begin() + static_cast<std::ptrdiff_t>(knot_after(knots, worst.second)), knot_at(worst.second));
  }
  return knots;
}

void ProfileSet::lower_to_limits(std::size_t profile, std::vector<Knot>& knots) const {
  auto const lower = [](Knot& knot) { return knot.level > lowest_level && --knot.level <= 0; };
  for (int k = 0; k < model_.tones; ++k) {
    std::size_t const right = knot_after(knots, k);
    for (bool lowered = true; lowered && watts_at(profile, knots, k) > shared_[profile].mask_w[k];) {
      lowered = right > 0 && knots[right].position != k && lower(knots[right - 1]);
      if (right == 0 || knots[right - 1].position != k) lowered = lower(knots[right]) || lowered;
    }
  }
  for (bool lowered = true; lowered;) {
    double spent = 0;
    for (int k = 0; k < model_.tones; ++k) spent += watts_at(profile, knots, k);
    lowered = spent > shared_[profile].budget_w &&
              std::count_if(knots.begin(), knots.end(), [](Knot const& knot) { return knot.level > lowest_level; }) > 0;
    if (lowered) std::for_each(knots.begin(), knots.end(), lower);
  }
}

template <class Visit>
void ProfileSet::each_receiver(std::size_t profile, int k, double watts, Visit const& visit) const {
  double const change = watts - shared_[profile].sent_w[k];
  for (int n = 0; n < model_.lines; ++n) {
    std::size_t const i = model_.at(k, n);
    double coupling = 0;
    for (int const m : profiles_[profile].lines)
      coupling += m != n && on_[model_.at(k, m)] != 0 ? model_.gain(k, n, m) : 0;
    visit(n, profile_of_[n] == profile && on_[i] != 0 ? watts : power_w_[i],
          std::max(interference_w_[i] + coupling * change, model_.problem.noise_w[i]));
  }
}

ProfileSet::Effect ProfileSet::try_knots(std::size_t profile, std::vector<Knot> const& knots, int first, int last,
                                         Prices const& prices, double softness) const {
  Effect effect{0, 0};
  for (int k = first; k <= last; ++k) {
    double const watts = watts_at(profile, knots, k);
    if (watts > shared_[profile].mask_w[k]) return {-HUGE_VAL, 0};
    effect.extra_w += watts - shared_[profile].sent_w[k];
    each_receiver(profile, k, watts, [&](int n, double power, double interference) {
      std::size_t const i = model_.at(k, n);
      Line const& line = model_.problem.lines[n];
      double const gain_over_gap = model_.gain(k, n, n) / line.gap;
      double const more = softened_bits(gain_over_gap * power / interference, line.max_bits, softness) -
                          softened_bits(gain_over_gap * power_w_[i] / interference_w_[i], line.max_bits, softness);
      effect.gain += prices.per_bit[n] * more - prices.per_watt[n] * (power - power_w_[i]);
    });
  }
  return effect;
}

void ProfileSet::set_knots(std::size_t profile, std::vector<Knot> const& knots, int first, int last) {
  for (int k = first; k <= last; ++k) {
    double const watts = watts_at(profile, knots, k);
    each_receiver(profile, k, watts, [&](int n, double power, double interference) {
      std::size_t const i = model_.at(k, n);
      Line const& line = model_.problem.lines[n];
      double const gain_over_gap = model_.gain(k, n, n) / line.gap;
      totals_.bits[n] += certificate::bits_carried(gain_over_gap * power / interference, line.max_bits) -
                         certificate::bits_carried(gain_over_gap * power_w_[i] / interference_w_[i], line.max_bits);
      totals_.power_w[n] += power - std::exchange(power_w_[i], power);
      interference_w_[i] = interference;
    });
    shared_[profile].sent_w[k] = watts;
  }
  profiles_[profile].knots = knots;
}

}  // namespace tonewise::balance
