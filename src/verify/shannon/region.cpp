#include "verify/shannon/region.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tonewise::verify {

Region::Region(ShannonTone whole) : tone(std::make_shared<ShannonTone const>(std::move(whole))) {
  for (int n = 0; n < tone->size(); ++n) {
    ShannonTone::Rate const& rate = tone->rates[n];
    double const cap = tone->lines[n].cap;
    lines.push_back({{rate.floor, std::min(rate.ceiling, cap)}, {0, cap}, {1, HUGE_VAL}, cap, rate.per_nat});
  }
}

double Region::width(int line) const {
  Span const& snr = lines[line].snr;
  return std::log1p((snr.high - snr.low) / (1 + snr.low));
}

double Region::total_width() const {
  double total = 0;
  for (int n = 0; n < size(); ++n) total += width(n);
  return total;
}

bool Region::propagate() {
  for (int n = size() - 1; n >= 0; --n) {
    int const twin = tone->rates[n].earlier_twin;
    if (twin != ShannonTone::no_earlier_twin) lines[twin].snr.raise_to(lines[n].snr.low);
  }
  for (int n = 0; n < size(); ++n) {
    double const* const gains = tone->crosstalk[n];
    double least = 1;
    double most = 1;
    for (int m = 0; m < size(); ++m) {
      least += gains[m] * lines[m].power.low;
      most += gains[m] * lines[m].power.high;
    }
    Line& line = lines[n];
    int const twin = tone->rates[n].earlier_twin;
    if (twin != ShannonTone::no_earlier_twin) line.snr.lower_to(lines[twin].snr.high);
    line.interference.raise_to(lowered(least, sum_over_lines));
    line.interference.lower_to(raised(most, sum_over_lines));
    if (line.snr.low > 0) line.interference.lower_to(raised(line.power.high / line.snr.low, few_roundings));
    if (line.interference.empty()) return false;
    line.snr.raise_to(lowered(line.power.low / line.interference.high, few_roundings));
    line.snr.lower_to(raised(line.power.high / line.interference.low, few_roundings));
    line.power.raise_to(lowered(line.snr.low * line.interference.low, few_roundings));
    line.power.lower_to(raised(line.snr.high * line.interference.high, few_roundings));
    if (line.snr.empty() || line.power.empty()) return false;
  }
  return true;
}

void Region::drop_silent_lines() {
  auto const silent = [](Line const& line) { return line.snr.high == 0; };
  if (std::none_of(lines.begin(), lines.end(), silent)) return;
  std::vector<int> kept;
  for (int n = 0; n < size(); ++n) {
    if (!silent(lines[n])) kept.push_back(n);
  }
  tone = std::make_shared<ShannonTone const>(tone->with_only(kept));
  lines.erase(std::remove_if(lines.begin(), lines.end(), silent), lines.end());
}

}  // namespace tonewise::verify
