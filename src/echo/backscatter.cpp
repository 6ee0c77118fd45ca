#include "echo/backscatter.hpp"

namespace tonewise::echo {
namespace {

/// Replaces each of 2^n values by the sum over k of values[k] exp(2 pi i k place / size).
void fourier_sum(std::vector<std::complex<double>>& values) {
  std::size_t const size = values.size();
  for (std::size_t place = 1, reversed = 0; place < size; ++place) {
    std::size_t bit = size / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed ^= bit;
    if (place < reversed) std::swap(values[place], values[reversed]);
  }
  for (std::size_t half = 1; half < size; half *= 2) {
    for (std::size_t k = 0; k < half; ++k) {
      std::complex<double> const turn =
          std::polar(1.0, two_pi * static_cast<double>(k) / static_cast<double>(2 * half));
      for (std::size_t low = k; low < size; low += 2 * half) {
        std::complex<double> const high = turn * values[low + half];
        values[low + half] = values[low] - high;
        values[low] += high;
      }
    }
  }
}

}  // namespace

std::vector<double> backscatter(Ladders const& ladders, int cable, double source_ohm, Pulse const& pulse) {
  std::vector<double> trace(static_cast<std::size_t>(pulse.samples()));
  std::size_t size = 1;
  while (size < 2 * trace.size()) size *= 2;
  double const period_s = static_cast<double>(size) * pulse.sample_s();
  // Off the imaginary axis, so that what wraps around the period has died away.
  double const damping = 20 / period_s;
  std::vector<std::complex<double>> spectrum(size);
  for (std::size_t k = 0; k < size / 2; ++k) {
    std::complex<double> const s(damping, two_pi * static_cast<double>(k) / period_s);
    if (s.imag() * pulse.width_s > 10) break;
    Ladder const& ladder = ladders.of[cable];
    std::complex<double> const ohm =
        std::sqrt(ladder.of[current].at(s, ladders.poles) / ladder.of[voltage].at(s, ladders.poles));
    spectrum[k] = (k == 0 ? 1.0 : 2.0) * (ohm - source_ohm) / (ohm + source_ohm) *
                  std::exp(s * (s * pulse.width_s * pulse.width_s / 2.0 + pulse.time_s(0)));
  }
  fourier_sum(spectrum);
  double const scale = std::sqrt(two_pi) * pulse.width_s / period_s;
  for (std::size_t n = 0; n < trace.size(); ++n) {
    trace[n] = scale * spectrum[n].real() * std::exp(damping * static_cast<double>(n) * pulse.sample_s());
  }
  return trace;
}

}  // namespace tonewise::echo
