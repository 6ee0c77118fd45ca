#include "plant/spectrum.hpp"

#include <algorithm>

namespace tonewise::plant {

std::vector<double> ToneGrid::watts(Breakpoints const& dbm_hz) const {
  std::vector<double> result = frequencies_hz;
  for (double& entry : result) entry = watts(dbm_hz.at(entry));
  return result;
}

double Breakpoints::at(double frequency_hz) const {
  auto const above =
      std::partition_point(points.begin(), points.end(), [&](auto const& point) { return point.first < frequency_hz; });
  if (above == points.end()) return points.back().second;
  if (above == points.begin() || above->first == frequency_hz) return above->second;
  auto const [low_hz, low_db] = *(above - 1);
  double const share = log_frequency ? std::log(frequency_hz / low_hz) / std::log(above->first / low_hz)
                                     : (frequency_hz - low_hz) / (above->first - low_hz);
  return low_db + share * (above->second - low_db);
}

double electrical_length_db(std::vector<double> const& frequencies_hz, std::vector<double> const& direct_gains) {
  double least = HUGE_VAL;
  for (std::size_t k = 0; k < direct_gains.size(); ++k) {
    if (frequencies_hz[k] < 1e6 && frequencies_hz.back() >= 1e6) continue;
    least = std::min(least, -db_of_ratio(direct_gains[k]) / std::sqrt(frequencies_hz[k] / 1e6));
  }
  return least;
}

double backed_off_dbm_hz(double a, double b, double length_db, double frequency_hz) {
  return -a + (length_db - b) * std::sqrt(frequency_hz / 1e6) + 3.5;
}

}  // namespace tonewise::plant
