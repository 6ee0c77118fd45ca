#include "problem/spectra.hpp"

#include <algorithm>
#include <cmath>

namespace tonewise {

std::vector<double> effective_snr(Problem const& problem, std::vector<double> const& power_w) {
  std::size_t const lines = problem.lines.size();
  std::vector<double> snr(power_w.size());
  for (std::size_t i = 0; i < snr.size(); ++i) {
    std::size_t const n = i % lines;
    double const* const gains = &problem.gains[i * lines];
    double const* const powers = &power_w[i - n];
    double interference = problem.noise_w[i];
    for (std::size_t m = 0; m < lines; ++m) interference += m == n ? 0 : gains[m] * powers[m];
    snr[i] = gains[n] * powers[n] / (problem.lines[n].gap * interference);
  }
  return snr;
}

int bits_carried(double snr, int max_bits) { return std::min(max_bits, std::ilogb(1 + snr * (1 + 1e-9))); }

std::vector<int> bits_carried(Problem const& problem, std::vector<double> const& power_w) {
  std::vector<double> const snr = effective_snr(problem, power_w);
  std::vector<int> bits(snr.size());
  for (std::size_t i = 0; i < snr.size(); ++i) {
    bits[i] = bits_carried(snr[i], problem.lines[i % problem.lines.size()].max_bits);
  }
  return bits;
}

std::vector<double> static_spectra(Problem const& problem) {
  std::size_t const lines = problem.lines.size();
  std::size_t const tones = problem.tones;
  std::vector<double> power(tones * lines);
  std::vector<double> masks(tones);
  for (std::size_t n = 0; n < lines; ++n) {
    auto const mask = [&](std::size_t k) { return problem.mask_w.empty() ? HUGE_VAL : problem.mask_w[k * lines + n]; };
    for (std::size_t k = 0; k < tones; ++k) masks[k] = mask(k);
    std::sort(masks.begin(), masks.end());
    double left = problem.lines[n].power_budget_w;
    double level = HUGE_VAL;
    for (std::size_t k = 0; k < tones; left -= masks[k++]) {
      double const share = left / static_cast<double>(tones - k);
      if (share > masks[k]) continue;
      level = share;
      break;
    }
    for (std::size_t k = 0; k < tones; ++k) power[k * lines + n] = std::min(level, mask(k));
  }
  return power;
}

}  // namespace tonewise
