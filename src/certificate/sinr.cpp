#include "certificate/sinr.hpp"

#include <algorithm>
#include <cmath>

#include "certificate/tolerances.hpp"

namespace tonewise::certificate {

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

int bits_carried(double snr, int max_bits) { return std::min(max_bits, std::ilogb(1 + snr * (1 + sinr_slack))); }

std::vector<int> bits_carried(Problem const& problem, std::vector<double> const& power_w) {
  std::vector<double> const snr = effective_snr(problem, power_w);
  std::vector<int> bits(snr.size());
  for (std::size_t i = 0; i < snr.size(); ++i) {
    bits[i] = bits_carried(snr[i], problem.lines[i % problem.lines.size()].max_bits);
  }
  return bits;
}

}  // namespace tonewise::certificate
