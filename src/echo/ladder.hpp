#pragma once

#include <array>
#include <complex>
#include <vector>

#include "echo/loop.hpp"

namespace tonewise::echo {

inline constexpr double two_pi = 6.283185307179586;

/// loss + s storage + the sum of residue s / (s + pole), per metre. No term is negative, so it is passive. In series
/// these are R, L and branches of R beside L; across the pair, G, C and branches of R before C.
struct Immittance {
  double loss = 0;
  double storage = 0;
  std::vector<double> residues;  ///< For each pole.

  std::complex<double> at(std::complex<double> s, std::vector<double> const& poles) const;
};

/// The line's two equations, each named by the field whose rate it gives.
enum Equation { voltage, current };

struct Ladder {
  std::array<Immittance, 2> of;  ///< By equation: the admittance, and then the impedance.
  /// The largest relative errors over the band, against the cable that it was fitted to.
  double attenuation_error = 0;
  double delay_error = 0;
  double impedance_error = 0;

  double slowness_s_per_m() const { return std::sqrt(of[voltage].storage * of[current].storage); }
};

/// Cables as ladders that share their poles, over the frequencies that a pulse and its duration can show.
struct Ladders {
  Ladders(std::vector<plant::Cable> const& cables, Pulse const& pulse);

  std::complex<double> gamma_per_m(int cable, double omega) const;

  double low_omega;
  double high_omega;
  std::vector<double> poles;
  std::vector<Ladder> of;
};

}  // namespace tonewise::echo
