#pragma once

// A tone with continuous loading. As with an envelope, every figure is rounded so as to make the tone easier. The
// results are then taken as exact, so what is proved of them holds for the problem's own tone.

#include <vector>

#include "problem/shannon.hpp"
#include "verify/envelope.hpp"
#include "verify/rounding.hpp"

namespace tonewise::verify {

/// Powers are in units of each line's own noise. So a line's SNR is p_n / (1 + sum over m of crosstalk_nm p_m).
struct ShannonTone : Tone {
  static constexpr int no_earlier_twin = -1;

  struct Rate {
    double per_nat;
    double floor;      ///< The least SNR that is allowed.
    double ceiling;    ///< More SNR than this earns nothing. It may be infinite.
    int earlier_twin;  ///< Some best point has at least this line's SNR on that one.
  };

  ShannonTone() : Tone{{}, Matrix(0)} {}

  /// The tone with all the other lines silent. `kept` must be rising.
  ShannonTone with_only(std::vector<int> const& kept) const;

  std::vector<Rate> rates;
  Matrix caused{0};         ///< The transpose of `crosstalk`.
  bool impossible = false;  ///< Some line cannot have its least bits even alone. Nothing else is then set.
  double left_out = 0;      ///< What the lines that are too faint to be kept could earn.
};

/// It has only the lines that need `least_bits`, or that could earn more than their power costs.
ShannonTone shannon_tone(Problem const& problem, TonePrices const& prices, int tone,
                         std::vector<double> const& least_bits);

/// The lesser of the line's budget and its mask.
double cap_w_of(Problem const& problem, int tone, int line);

/// Whether the line can carry nothing at all on the tone.
bool is_dead(Problem const& problem, int tone, int line);

std::vector<double> targets_of(Problem const& problem);

/// It is rounded down. The exponential magnifies the rounding of its argument, so that is lowered too.
inline double least_snr_for(double bits) { return lowered(snr_for_bits(lowered(bits, few_roundings)), few_roundings); }

}  // namespace tonewise::verify
