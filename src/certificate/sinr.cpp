#include "certificate/sinr.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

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

std::vector<int> bits_carried(Problem const& problem, std::vector<double> const& power_w) {
  std::vector<double> const snr = effective_snr(problem, power_w);
  std::vector<int> bits(snr.size());
  for (std::size_t i = 0; i < snr.size(); ++i) {
    bits[i] = bits_carried(snr[i], problem.lines[i % problem.lines.size()].max_bits);
  }
  return bits;
}

std::vector<std::optional<double>> margins_at_targets_db(Problem const& problem, std::vector<double> const& power_w) {
  std::vector<double> const snr = effective_snr(problem, power_w);
  std::vector<std::optional<double>> margins(problem.lines.size());
  for (std::size_t n = 0; n < margins.size(); ++n) {
    Line const& line = problem.lines[n];
    if (line.min_bits_per_symbol == 0) continue;
    // Each bit of each tone is carried up to a margin of its own, and the target takes the most robust.
    std::vector<double> of_bits;
    for (std::size_t i = n; i < snr.size(); i += margins.size()) {
      for (int bits = 1; bits <= line.max_bits && snr[i] > 0; ++bits)
        of_bits.push_back(snr[i] / (std::ldexp(1, bits) - 1));
    }
    margins[n] = no_margin_db;
    if (static_cast<std::int64_t>(of_bits.size()) < line.min_bits_per_symbol) continue;
    auto const last = of_bits.begin() + (line.min_bits_per_symbol - 1);
    std::nth_element(of_bits.begin(), last, of_bits.end(), std::greater<>());
    margins[n] = std::max(10 * std::log10(*last), no_margin_db);
  }
  return margins;
}

double least_margin_db(Problem const& problem, std::vector<double> const& power_w) {
  double least = HUGE_VAL;
  for (auto const& margin : margins_at_targets_db(problem, power_w)) least = std::min(least, margin.value_or(HUGE_VAL));
  return least;
}

}  // namespace tonewise::certificate
