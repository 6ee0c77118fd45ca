#include <algorithm>

#include "fixtures/device.hpp"
#include "fixtures/trial.hpp"
#include "tone/shannon/tangent_bound.hpp"

namespace tonewise::test {
namespace {

using ShannonSearches = OnDevice;

TEST_F(ShannonSearches, NoSnrBeatsThePlacesAtWhichATermIsTried) {
  constexpr int scanned = 200;
  for (unsigned seed = 0; seed < rounds(2000); ++seed) {
    Dice dice(seed);
    double const k = dice.decades(-3, 0);
    double const i = dice.decades(-2, 1);
    auto const spread = [&] { return dice.decades(0, 0.7); };
    double const hi = dice.decades(-1, 3);
    tone::shannon::Term const term{1,
                                   dice.chance(0.3) ? 0 : dice.decades(-3, 0),
                                   dice.uniform() - 0.4,
                                   dice.uniform(),
                                   k / spread(),
                                   k * spread(),
                                   k,
                                   i / spread(),
                                   i * spread(),
                                   i,
                                   hi * i * spread()};
    double const lo = dice.chance(0.3) ? 0 : hi * dice.decades(-3, 0);
    double most = -HUGE_VAL;
    for (int place = 0; place < tone::shannon::Term::places; ++place)
      most = std::max(most, term(tone::shannon::clamped(term.place(place, lo, hi), lo, hi)));
    for (int point = 0; point <= scanned; ++point) {
      double const snr = std::max(lo, hi * std::pow(1e-4, static_cast<double>(point) / scanned));
      ASSERT_LE(term(snr), most + 1e-12) << "seed " << seed << ", SNR " << snr;
    }
  }
}

}  // namespace
}  // namespace tonewise::test
