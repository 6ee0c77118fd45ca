#pragma once

#include <cmath>
#include <random>

#include "tone/model.hpp"

namespace tonewise::test {

enum class Kind {
  ordinary,
  wide,           ///< Gains from 1e-30 to 1.
  near_singular,  ///< Some loading has a spectral radius within 1e-3 to 1e-9 of 1.
  twins,          ///< Groups of identical lines, so that loadings tie.
  sparse,         ///< Dead tones, zero masks and missing crosstalk.
};
inline constexpr int kind_count = 5;

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  double uniform() { return static_cast<double>(engine_()) / 0x1p32; }
  bool chance(double probability) { return uniform() < probability; }
  int between(int least, int most) { return least + static_cast<int>(uniform() * (most - least + 1)); }
  /// 10^x, with x uniform between the two.
  double decades(double least, double most) { return std::pow(10, least + (most - least) * uniform()); }

  Problem problem(Kind kind, int lines, int tones, int max_bits);
  /// With zero prices and zero weights among them. Identical lines often get the same.
  tone::Prices prices(Problem const& problem);

 private:
  void make_near_singular(Problem& problem, int tone);

  std::mt19937 engine_;
};

}  // namespace tonewise::test
