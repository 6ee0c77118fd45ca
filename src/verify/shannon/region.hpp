#pragma once

// The search follows one best point of the tone: of those with the least total power, one with its identical lines in
// order. No line is over its ceiling there, since cutting it back would harm nobody. A step may narrow a region by
// anything that holds at that point if it is worth more than the cut-off, and returns false if nothing is left.

#include <memory>
#include <vector>

#include "verify/shannon/tone.hpp"

namespace tonewise::verify {

struct Span {
  /// Both ignore NaN.
  void raise_to(double value) { low = at_least(low, value); }
  void lower_to(double value) { high = at_most(high, value); }

  bool empty() const { return low > high; }
  double clamp(double value) const { return at_most(high, at_least(low, value)); }

  double low;
  double high;
};

struct Region {
  struct Line {
    Span snr, power, interference;  ///< The interference includes the noise.

    // Where the tangent bound touches, and its multiplier. They affect only how tight it is.
    double anchor_power;
    double nu;
  };

  /// The region of all the tone's points.
  explicit Region(ShannonTone whole);

  int size() const { return static_cast<int>(lines.size()); }

  /// The width of a line's range of rates, in nats.
  double width(int line) const;
  double total_width() const;

  /// Narrows the spans by power = SNR * interference, and by the order of identical lines.
  bool propagate();

  /// Takes the lines that must be silent out of the region and its tone.
  void drop_silent_lines();

  std::shared_ptr<ShannonTone const> tone;
  std::vector<Line> lines;
};

}  // namespace tonewise::verify
