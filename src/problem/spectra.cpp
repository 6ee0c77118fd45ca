#include "problem/spectra.hpp"

#include <algorithm>
#include <cmath>

#include "problem/wires.hpp"

namespace tonewise {

std::vector<double> static_psd(Problem const& problem) {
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

std::vector<double> static_spectra(Problem const& problem) { return scaled_to_wires(problem, static_psd(problem)); }

}  // namespace tonewise
