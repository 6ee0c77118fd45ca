#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "problem/limits.hpp"
#include "problem/loadings.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::tone {

/// A validated Problem as the per-tone kernels see it. Arrays are (tone, line).
///
/// Each receiver's equation is divided by its direct gain and multiplied by its gap, so that b bits on line n need
/// p_n = (2^b - 1) (noise_n + sum over m of crosstalk_nm p_m).
struct Model {
  explicit Model(Problem const& source);

  std::size_t at(int tone, int line) const { return static_cast<std::size_t>(tone) * lines + line; }
  double gain(int tone, int receiver, int transmitter) const {
    return problem.gains[at(tone, receiver) * lines + transmitter];
  }

  Loadings silence() const { return Loadings::silent(tones, lines); }

  Problem const& problem;
  int tones;
  int lines;
  std::vector<double> noise_w;  ///< Infinite on a dead tone.
  std::vector<double> cap_w;    ///< The lesser of mask and budget.

  /// The same as `noise_w` where the line can carry a bit, and infinite elsewhere.
  std::vector<double> first_bit_w;
  std::vector<Bits> top_bits;  ///< The most that the line can carry with the others silent.
  /// Twins are lines that can change places and leave the gains, noise and limits as they are. This is each line's
  /// first twin, which may be itself.
  std::vector<int> first_twin;
};

}  // namespace tonewise::tone
