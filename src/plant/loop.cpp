#include "plant/loop.hpp"

#include <algorithm>
#include <cmath>

namespace tonewise::plant {
namespace {

constexpr double end_ohm = 100;

/// Closer than this, two distances are one place with rounding in their sums.
constexpr double same_place_m = 1e-6;

void append(Path& path, Segment const& segment) {
  if (!segment.tap && !path.empty() && !path.back().tap && path.back().cable == segment.cable) {
    path.back().length_m += segment.length_m;
  } else {
    path.push_back(segment);
  }
}

void append_part(Path& path, Loop const& loop, double begin_m, double end_m, double tap_margin_m) {
  double place = loop.from_m;
  for (Segment const& segment : loop.path) {
    if (segment.tap) {
      if (place > begin_m - tap_margin_m && place < end_m + tap_margin_m) append(path, segment);
      continue;
    }
    double const length = std::min(place + segment.length_m, end_m) - std::max(place, begin_m);
    if (length > same_place_m) append(path, {segment.cable, length});
    place += segment.length_m;
  }
}

}  // namespace

Propagation::Propagation(std::vector<Cable> const& cables, double frequency_hz) {
  for (Cable const& cable : cables) add(per_metre(cable, frequency_hz));
}

Propagation::Propagation(std::vector<PerMetre> const& cables) {
  for (PerMetre const& line : cables) add(line);
}

void Propagation::add(PerMetre const& line) {
  std::complex<double> const gamma = std::sqrt(line.impedance * line.admittance);
  waves_.push_back({gamma, line.impedance / gamma});
}

Propagation::Chain Propagation::chain_of(Path const& path) const {
  // The row [1, R] times the chain matrices, each without its factor e^(gamma d), which could overflow.
  std::complex<double> left = 1;
  std::complex<double> right = end_ohm;
  std::complex<double> exponent = 0;
  for (Segment const& segment : path) {
    Wave const& wave = waves_[segment.cable];
    std::complex<double> const round_trip = std::exp(-2 * segment.length_m * wave.gamma_per_m);
    std::complex<double> const cosh = (1.0 + round_trip) / 2.0;
    std::complex<double> const sinh = (1.0 - round_trip) / 2.0;
    std::complex<double> const before = left;
    if (segment.tap) {
      left += right * sinh / (cosh * wave.impedance_ohm);
    } else {
      left = before * cosh + right * sinh / wave.impedance_ohm;
      right = before * sinh * wave.impedance_ohm + right * cosh;
      exponent += segment.length_m * wave.gamma_per_m;
    }
  }
  return {exponent, left * end_ohm + right};
}

double Propagation::gain(Path const& path) const {
  auto const [exponent, denominator] = chain_of(path);
  double const result = std::exp(-2 * exponent.real()) * 4 * end_ohm * end_ohm / std::norm(denominator);
  return std::isfinite(result) ? result : 0;  // A lossless tap at its notch is a short circuit.
}

double Propagation::phase(Path const& path) const {
  auto const [exponent, denominator] = chain_of(path);
  double const result = -exponent.imag() - std::arg(denominator);
  return std::isfinite(result) ? result : 0;
}

Path splice(Loop const& inner, Loop const& outer, double at_m, TapsOf taps) {
  double const inner_margin_m = taps == TapsOf::inner ? same_place_m : -same_place_m;
  Path path;
  append_part(path, inner, -HUGE_VAL, at_m, inner_margin_m);
  append_part(path, outer, at_m, HUGE_VAL, -inner_margin_m);
  return path;
}

}  // namespace tonewise::plant
