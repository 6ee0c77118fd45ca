#include "verify/search/wires.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "verify/rounding.hpp"

namespace tonewise::verify {
namespace {

/// The subgradient steps that improve the multipliers, from nothing and from those of a larger box.
constexpr int first_wire_steps = 150;
constexpr int later_wire_steps = 16;

/// A direction keeps this share of the last. Steps are halved after so many that have found no lower bound.
constexpr double direction_inertia = 0.6;
constexpr int fruitless_steps = 4;

/// A wire is left out if all that could leak into it is under this share of its limit.
constexpr double negligible_leak = 1e-9;

/// Multipliers stay under this, so that the margin for their rounding stays small.
constexpr double most_multiplier = 1e3;

/// The latest choice has at least this weight in the mean of the choices.
constexpr double least_choice_weight = 0.1;

/// A line that the choices agree on, or that leaks nothing, still has this much claim to be split.
constexpr double least_doubt = 0.02;
constexpr double least_leak_cost = 0.05;

/// The terms' magnitudes enter the margin this many times, for the sums behind c, the terms and the bound.
constexpr double nested_wire_sums = 4;

}  // namespace

WireLimits::WireLimits(Tone const& tone)
    : tone_(tone),
      wires_(tone.wire_loads.size()),
      leaks_(tone.wire_loads),
      leaked_(0),
      own_load_(wires_),
      room_(wires_),
      most_leak_(wires_),
      chosen_injected_(wires_),
      chosen_bits_(tone.size()),
      mean_bits_(tone.size()),
      own_injected_(wires_),
      per_wire_(wires_),
      direction_(wires_),
      terms_(tone.size()),
      best_term_(tone.size()) {
  for (int n = 0; n < tone.size(); ++n) own_load_[tone.own_wire[n]] = std::exchange(leaks_[tone.own_wire[n]][n], 0);
  leaked_ = leaks_.transposed();
}

/// x: the least by which the line's power rises over that at `low`.
double WireLimits::injected(Box const& box, int line, int bits) const {
  return (snr_of(bits) - snr_of(box.low[line])) * box.under.interference(line);
}

/// The most that can leak into a wire whose own line injects so much.
double WireLimits::allowed(int wire, double own_injected) const {
  return std::min(room_[wire] - own_load_[wire] * own_injected, most_leak_[wire]);
}

bool WireLimits::limit(Box& box) {
  std::vector<double>& power = chosen_injected_;
  for (int n = 0; n < tone_.size(); ++n) power[n] = snr_of(box.low[n]) * box.under.interference(n);
  leaked_.sum_rows(power, room_);
  for (int n = 0; n < tone_.size(); ++n) room_[tone_.own_wire[n]] += own_load_[tone_.own_wire[n]] * power[n];
  // The limit is 1, so this margin also covers the rounding of whatever is taken from the room later.
  for (int j = 0; j < wires_; ++j) {
    room_[j] = 1 + sum_over_lines - room_[j];
    if (room_[j] <= 0) return false;
    per_wire_[j] = 1 / room_[j];
  }
  for (int n = 0; n < tone_.size(); ++n) {
    double strain = own_load_[tone_.own_wire[n]] * per_wire_[tone_.own_wire[n]];
    for (int j = 0; j < wires_; ++j) strain = at_least(strain, leaked_[n][j] * per_wire_[j]);
    while (box.high[n] > box.low[n] && lowered(injected(box, n, box.high[n]) * strain, few_roundings) > 1)
      --box.high[n];
  }
  return true;
}

void WireLimits::find_most_leaks(Box const& box) {
  std::fill(own_injected_.begin(), own_injected_.end(), 0);
  for (int n = 0; n < tone_.size(); ++n)
    own_injected_[tone_.own_wire[n]] = chosen_injected_[n] = injected(box, n, box.high[n]);
  leaked_.sum_rows(chosen_injected_, most_leak_);
  for (int j = 0; j < wires_; ++j) {
    bool const may_bind = most_leak_[j] > negligible_leak && most_leak_[j] + own_load_[j] * own_injected_[j] > room_[j];
    most_leak_[j] = may_bind ? raised(most_leak_[j], sum_over_lines) : 0;
  }
}

/// Lets each line choose its best bits at these multipliers, and returns the bound that they give.
double WireLimits::choose(Box const& box, BitTable const& solo_gains, std::vector<double> const& multipliers) {
  for (int j = 0; j < wires_; ++j) per_wire_[j] = most_leak_[j] > 0 ? multipliers[j] / most_leak_[j] : 0;
  leaks_.sum_rows(per_wire_, leak_price_);
  double sum = 0;
  double size = 0;
  for (int j = 0; j < wires_; ++j) {
    sum += per_wire_[j] * allowed(j, 0);
    size += 2 * multipliers[j];
  }
  for (int n = 0; n < tone_.size(); ++n) {
    int const wire = tone_.own_wire[n];
    best_term_[n] = -HUGE_VAL;
    for (int bits = box.low[n]; bits <= box.high[n]; ++bits) {
      double const more = injected(box, n, bits);
      double const term =
          solo_gains[n][bits] - leak_price_[n] * more + per_wire_[wire] * (allowed(wire, more) - allowed(wire, 0));
      terms_[n][bits] = term;
      if (term <= best_term_[n]) continue;
      best_term_[n] = term;
      own_injected_[wire] = chosen_injected_[n] = more;
      chosen_bits_[n] = bits;
    }
    sum += best_term_[n];
    size += tone_.lines[n].per_bit * box.high[n];
  }
  return sum + nested_wire_sums * sum_over_lines * size;
}

/// Takes a step of Polyak's length for a bound that is this far too high. Returns false if there is no way down.
bool WireLimits::step_down(std::vector<double>& multipliers, double distance) {
  leaked_.sum_rows(chosen_injected_, per_wire_);
  for (int j = 0; j < wires_; ++j) {
    double const excess = most_leak_[j] > 0 ? (per_wire_[j] - allowed(j, own_injected_[j])) / most_leak_[j] : 0;
    direction_[j] = excess + direction_inertia * direction_[j];
    if (multipliers[j] == 0) direction_[j] = at_least(0, direction_[j]);
  }
  double const size = std::inner_product(direction_.begin(), direction_.end(), direction_.begin(), 0.0);
  if (!(size > 0)) return false;
  for (int j = 0; j < wires_; ++j)
    multipliers[j] = at_most(most_multiplier, at_least(0, multipliers[j] + distance / size * direction_[j]));
  return true;
}

double WireLimits::evaluate(Box& box, BitTable const& solo_gains, double goal) {
  int const steps = box.wire_multipliers.empty() ? first_wire_steps : later_wire_steps;
  box.wire_multipliers.resize(wires_);
  find_most_leaks(box);
  std::fill(direction_.begin(), direction_.end(), 0);
  std::vector<double> trial = box.wire_multipliers;
  for (int j = 0; j < wires_; ++j) trial[j] = most_leak_[j] > 0 ? trial[j] : 0;
  double least = HUGE_VAL;
  double length = 1;
  for (int step = 0, fruitless = 0; step < steps; ++step) {
    double const bound = choose(box, solo_gains, trial);
    if (bound < least) {
      least = bound;
      fruitless = 0;
      box.wire_multipliers = trial;
    } else if (++fruitless % fruitless_steps == 0) {
      length /= 2;
    }
    double const weight = std::max(1.0 / (1 + step), least_choice_weight);
    for (int n = 0; n < tone_.size(); ++n) mean_bits_[n] += weight * (chosen_bits_[n] - mean_bits_[n]);
    if (bound <= goal || !step_down(trial, length * (bound - goal))) break;
  }
  return at_most(HUGE_VAL, choose(box, solo_gains, box.wire_multipliers));
}

std::pair<int, int> WireLimits::choose_split(Box const& box) const {
  std::pair split{-1, 0};
  double most = 0;
  for (int n = 0; n < tone_.size(); ++n) {
    if (box.low[n] == box.high[n]) continue;
    double const bits = std::clamp<double>(mean_bits_[n], box.low[n], box.high[n]);
    int const last_low = std::min(static_cast<int>(bits), box.high[n] - 1);
    double const doubt = least_doubt + (bits - last_low) * (1 - (bits - last_low));
    double const score = doubt * (least_leak_cost + leak_price_[n] * injected(box, n, box.high[n]));
    if (split.first >= 0 && !(score > most)) continue;
    most = score;
    split = {n, last_low};
  }
  return split;
}

}  // namespace tonewise::verify
