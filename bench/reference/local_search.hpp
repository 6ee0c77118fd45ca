// An iterated local search on one tone. It finds good loadings quickly, and proves nothing.
#pragma once

#include <algorithm>
#include <random>

#include "tone.hpp"

namespace reference {

/// Lets the lines change their bits in turn until none gains, and offers the result. An infeasible start is thinned.
inline void climb(Tone const& tone, Loading bits, int first_line, Incumbent& best) {
  constexpr double least_gain = 1e-9;  // Smaller gains may be rounding, and could go on for ever.
  std::optional<Network> network = tone.load(bits);
  while (!network) {
    for (int& line_bits : bits) line_bits = std::max(line_bits - 1, 0);
    network = tone.load(bits);
  }
  for (int n = first_line, settled = 0; settled < lines; n = (n + 1) % lines, ++settled) {
    Tone::Reply const reply = tone.best_reply(*network, n, bits[n], 0, tone.max_bits);
    if (reply.gain > least_gain && network->set_sinr(n, sinr_for(reply.bits))) {
      bits[n] = reply.bits;
      settled = 0;
    }
  }
  // Lowering an SINR cancels digits, so a promising loading is valued afresh.
  if (tone.lagrangian(bits, *network) <= best.value) return;
  if (auto const fresh = tone.load(bits)) best.offer(bits, tone.lagrangian(bits, *fresh));
}

/// Disturbs the best loading at random and climbs again, `kicks` times.
inline void kick_and_climb(Tone const& tone, int kicks, std::mt19937& random, Incumbent& best) {
  constexpr int most_changes = 6;
  auto const draw = [&](int count) { return static_cast<int>(random() % count); };
  for (int kick = 0; kick < kicks; ++kick) {
    Loading bits = best.bits;
    for (int changes = 1 + draw(most_changes); changes > 0; --changes) {
      int& line_bits = bits[draw(lines)];
      std::array const choices{line_bits + 1, line_bits + 1, line_bits - 1, line_bits - 1, 0, draw(tone.max_bits + 1)};
      line_bits = std::clamp(choices[draw(choices.size())], 0, tone.max_bits);
    }
    climb(tone, bits, draw(lines), best);
  }
}

}  // namespace reference
