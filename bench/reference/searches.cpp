// The searches over all of a binder's tones, as C functions for searches.py.

#include <cstdint>

#include "branch_and_bound.hpp"
#include "local_search.hpp"

namespace reference {

/// The same fields, in the same order, as PricedBinder in searches.py.
struct PricedBinder {
  double const* crosstalk;
  double const* noise;
  double const* power_prices;
  double const* bit_prices;
  int const* kinds;
  double cap;
  int max_bits;
  int tones;

  Tone tone(int k) const {
    return {Network(crosstalk + k * lines * lines, noise + k * lines, power_prices), bit_prices, cap, max_bits};
  }
};

/// Improves each tone's loading by local searches that start from its own and from its neighbours'.
extern "C" void search_locally(PricedBinder const* binder, Loading* loadings, int kicks, std::uint32_t seed) {
  constexpr int neighbours = 2;
  std::mt19937 random(seed);
  for (int k = 0; k < binder->tones; ++k) {
    Tone const tone = binder->tone(k);
    Incumbent best;
    for (int start = std::max(k - neighbours, 0); start <= std::min(k + neighbours, binder->tones - 1); ++start) {
      climb(tone, loadings[start], 0, best);
    }
    kick_and_climb(tone, kicks, random, best);
    loadings[k] = best.bits;
  }
}

/// Replaces each tone's loading by its best, and returns a bound on the sum of their Lagrangians. It gives up, and
/// returns infinity, at the first tone that needs more than `most_boxes`.
extern "C" double search_exactly(PricedBinder const* binder, Loading* loadings, double slack, long most_boxes) {
  double bound = 0;
  for (int k = 0; k < binder->tones && std::isfinite(bound); ++k) {
    Tone const tone = binder->tone(k);
    Incumbent best;
    climb(tone, loadings[k], 0, best);
    bound += BranchAndBound(tone, binder->kinds, slack, most_boxes).maximise(best);
    loadings[k] = best.bits;
  }
  return bound;
}

}  // namespace reference
