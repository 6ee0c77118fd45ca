#include "plant/spectrum.hpp"

#include <algorithm>

namespace tonewise::plant {

std::vector<int> ToneGrid::indices_at(std::vector<int> places) const {
  for (int& place : places) place = indices[place];
  return places;
}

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

}  // namespace tonewise::plant
