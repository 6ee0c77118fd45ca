#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tonewise/problem.hpp"

namespace tonewise::tone {

using Bits = std::uint8_t;

inline constexpr int most_bits = 20;

/// The searches admit powers this much over their cap, so that rounding cannot hide a feasible loading from a bound.
inline constexpr double cap_slack = 1e-9;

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

  Problem const& problem;
  int tones;
  int lines;
  std::vector<double> noise_w;  ///< Infinite on a dead tone.
  std::vector<double> cap_w;    ///< The lesser of mask and budget.
  std::vector<Bits> top_bits;   ///< The most that the line can carry with the others silent.
  /// Per line, the first line that it can change places with, leaving gains, noise and limits as they are.
  std::vector<int> first_twin;
};

/// A tone's Lagrangian is the sum over lines of per_bit * bits - per_watt * power.
struct Prices {
  std::vector<double> per_bit;
  std::vector<double> per_watt;
};

/// Loadings, each on some tone, with their least powers once a kernel has solved them.
struct Loadings {
  explicit Loadings(int line_count) : lines(line_count) {}

  /// No bits, once for each tone.
  static Loadings silent(Model const& model);

  int size() const { return static_cast<int>(tone.size()); }
  Bits* bits_of(int item) { return &bits[static_cast<std::size_t>(item) * lines]; }
  Bits const* bits_of(int item) const { return &bits[static_cast<std::size_t>(item) * lines]; }
  double* power_of(int item) { return &power_w[static_cast<std::size_t>(item) * lines]; }
  double const* power_of(int item) const { return &power_w[static_cast<std::size_t>(item) * lines]; }
  void add(int on_tone, Bits const* loading) {
    tone.push_back(on_tone);
    bits.insert(bits.end(), loading, loading + lines);
  }

  int lines;
  std::vector<int> tone;
  std::vector<Bits> bits;
  std::vector<double> power_w;
  std::vector<std::uint8_t> feasible;  ///< The powers exist and are within the caps.
};

inline double lagrangian(Prices const& prices, Bits const* bits, double const* power_w) {
  double value = 0;
  for (std::size_t n = 0; n < prices.per_bit.size(); ++n) {
    value += prices.per_bit[n] * bits[n] - prices.per_watt[n] * power_w[n];
  }
  return value;
}

}  // namespace tonewise::tone
