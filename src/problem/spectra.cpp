#include "problem/spectra.hpp"

#include <algorithm>
#include <cmath>

#include "problem/wires.hpp"

namespace tonewise {

std::vector<double> static_psd(Problem const& problem) {
  std::size_t const lines = problem.lines.size();
  std::vector<double> power = problem.mask_w;
  power.resize(problem.tones * lines, HUGE_VAL);
  // Each line's level rises until it has shared out what its tones with a lower mask leave over.
  std::vector<double> level(lines);
  for (bool rises = true; rises;) {
    std::vector<double> spent(lines);
    std::vector<double> open(lines);
    for (std::size_t first = 0; first < power.size(); first += lines) {
      for (std::size_t n = 0; n < lines; ++n) {
        spent[n] += power[first + n] < level[n] ? power[first + n] : 0;
        open[n] += power[first + n] < level[n] ? 0 : 1;
      }
    }
    rises = false;
    for (std::size_t n = 0; n < lines; ++n) {
      double const share = open[n] > 0 ? (problem.lines[n].power_budget_w - spent[n]) / open[n] : 0;
      rises = rises || share > level[n];
      level[n] = std::max(level[n], share);
    }
  }
  for (std::size_t first = 0; first < power.size(); first += lines) {
    for (std::size_t n = 0; n < lines; ++n) power[first + n] = std::min(power[first + n], level[n]);
  }
  return power;
}

std::vector<double> static_spectra(Problem const& problem) { return scaled_to_wires(problem, static_psd(problem)); }

}  // namespace tonewise
