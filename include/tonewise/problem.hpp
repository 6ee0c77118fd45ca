#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace tonewise {

/// A problem, an option or a file that cannot be used. The message names the place and the cause.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

struct Line {
  std::string name;
  double power_budget_w = 0;
  double gap = 1;  ///< SNR gap as a ratio: b bits need an SINR of gap * (2^b - 1).
  double weight = 1;
  std::int64_t min_bits_per_symbol = 0;
  int max_bits = 15;  ///< Per tone, inclusive.
};

enum class Objective {
  weighted_sum,  ///< Most sum of weight * bits per symbol.
  max_min,       ///< Most of the least bits per symbol / weight, over the lines with a weight.
  min_power,     ///< Fewest total watts that meet the rate targets.
  most_served,   ///< Most lines that meet their rate targets. What is left over is shared out.
  max_margin,    ///< Most SNR margin in dB, on top of the gap, with which every rate target is met.
};

/// A binder in SI units. Arrays are row-major.
struct Problem {
  int tones = 0;
  std::vector<Line> lines;
  std::vector<double> gains;    ///< Linear power gains (tone, receiver, transmitter).
  std::vector<double> noise_w;  ///< (tone, line)
  std::vector<double> mask_w;   ///< Most power (tone, line); infinity or an empty array for no mask.
  Objective objective = Objective::weighted_sum;
  /// With a precoder P, this is |P|^2 as (tone, wire, line): the watts on each wire for a watt of each line's symbols.
  /// `gains` are then those of the symbols, and masks and budgets bind the wires. It is empty without a precoder.
  std::vector<double> wire_gains{};
};

}  // namespace tonewise
