#pragma once

#include <vector>

#include "verify/search/network.hpp"

namespace tonewise::verify {

/// The loadings with low <= bits <= high.
struct Box {
  /// The box of all the tone's loadings.
  explicit Box(Tone const& tone)
      : low(tone.size()),
        loaded(tone.size()),
        under(tone, Network::Rounded::down),
        over(tone, Network::Rounded::up),
        power(tone.size()),
        nu(tone.size()) {
    for (Tone::Line const& line : tone.lines) high.push_back(line.top_bits);
  }

  std::vector<int> low, high;

  std::vector<int> loaded;  ///< The loading that the networks stand for, which is never above `low`.
  Network under, over;      ///< The true network lies between them.
  bool over_holds = true;   ///< It is false once rounding upwards has made `over` singular.

  // The separable bound's point and multipliers. They affect only how tight it is.
  std::vector<double> power, nu;
  bool steered = false;
  std::vector<double> wire_multipliers;  ///< The same for the wires' bound. It is empty at first.
};

}  // namespace tonewise::verify
