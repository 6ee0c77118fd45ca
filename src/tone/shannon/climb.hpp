#pragma once

#include "tone/shannon/live_lines.hpp"

namespace tonewise::tone::shannon {

/// The best powers so far. No bound rests on their value being within reach.
struct Incumbent {
  double value;
  double* power;  ///< For all the tone's lines.
};

/// A climb goes on for `patience` steps after each that gains this share of the value, up to `most_climbing_steps`.
inline constexpr double least_climb = 1e-8;
inline constexpr int patience = 3;
inline constexpr int most_climbing_steps = 200;

/// An SNR this share of its floor will do. The answer is brought onto the floors afterwards.
inline constexpr double near_floor = 1 - 1e-7;

/// A line with a low SNR goes this share of the way to its best response, since all the lines move at once.
inline constexpr double least_pace = 0.5;

/// A local search from the powers start(n), of at least so many steps. Each line water-fills at the price of the harm
/// that it does, which is SCALE's step at a high SNR and DSB's at a low one.
template <class Start>
KOKKOS_INLINE_FUNCTION void climb(LiveLines const& live, Row const& line, Start const& start, int steps,
                                  Incumbent& best, device::Scratch scratch) {
  Group const& group = live.group;
  Row power(scratch);
  Row interference(scratch);
  Row sensitivity(scratch);
  Row price(scratch);
  Row held(scratch);  // 1 at the ceiling, -1 on the floor.
  group.each([&](int n) {
    power[n] = clamped(start(n), 0, live.cap[n]);
    held[n] = price[n] = 0;
  });
  for (int step = 0; step < most_climbing_steps; ++step) {
    live.find_interference(power, interference);
    double const value = live.sum(scratch, [&](int n) {
      double const snr = lesser(power[n] / interference[n], live.ceiling[n]);
      double const own = live.weight[n] * log_one_plus(snr) - live.per_watt[n] * power[n];
      return snr >= near_floor * live.floor[n] ? own : -infinity;
    });
    if (value > best.value) {
      if (value - best.value > least_climb * device::magnitude(value)) steps = greater(steps, step + patience);
      best.value = value;
      live.scatter(line, power, best.power);
    }
    if (step >= steps) return;
    group.each([&](int n) {
      // A line that holds its SNR pays for more interference with more power, and not with its rate.
      double const by_rate = live.weight[n] * power[n] / (interference[n] * (interference[n] + power[n]));
      double const by_power = price[n] * power[n] / interference[n];
      sensitivity[n] = held[n] > 0 ? lesser(by_power, by_rate) : (held[n] < 0 ? greater(by_power, by_rate) : by_rate);
    });
    live.find_price(sensitivity, price);
    group.each([&](int n) {
      double const received = interference[n] + power[n];
      double const pace = greater(power[n] / received, least_pace);
      double const wanted = power[n] + pace * (live.weight[n] / (price[n] + least_price) - received);
      double const least = live.floor[n] * interference[n];
      double const most = live.ceiling[n] * interference[n];
      double const next = clamped(wanted, least, most);
      held[n] = next > live.cap[n] ? 0 : (wanted > most ? 1 : (wanted < least ? -1 : 0));
      power[n] = lesser(next, live.cap[n]);
    });
  }
}

}  // namespace tonewise::tone::shannon
