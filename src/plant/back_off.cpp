#include "plant/back_off.hpp"

#include <algorithm>

#include "plant/profile.hpp"

namespace tonewise::plant {
namespace {

/// Equalised FEXT takes no line to be shorter than this.
constexpr double least_equalised_length_db = 1.8;

/// Downstream back-off stops at a floor, which rises to the second level over the last part of its span.
constexpr double dpbo_floor_dbm_hz = -91.5;
constexpr double dpbo_last_floor_dbm_hz = -80;
constexpr double dpbo_ramp_hz = 175e3;

}  // namespace

double electrical_length_db(std::vector<double> const& frequencies_hz, std::vector<double> const& direct_gains) {
  double least = HUGE_VAL;
  for (std::size_t k = 0; k < direct_gains.size(); ++k) {
    if (frequencies_hz[k] < 1e6 && frequencies_hz.back() >= 1e6) continue;
    least = std::min(least, -db_of_ratio(direct_gains[k]) / std::sqrt(frequencies_hz[k] / 1e6));
  }
  return least;
}

double UpboBand::sent_dbm_hz(double length_db, double frequency_hz) const {
  double const root_mhz = std::sqrt(frequency_hz / 1e6);
  if (!reference_length_db || length_db >= *reference_length_db) return -a + (length_db - b) * root_mhz;
  double const counted_db = std::max(length_db, least_equalised_length_db);
  return -a + (counted_db - b) * root_mhz + db_of_ratio(*reference_length_db / counted_db);
}

std::vector<double> Dpbo::mask_dbm_hz(std::vector<double> const& frequencies_hz) const {
  std::vector<double> mask(frequencies_hz.size(), HUGE_VAL);
  if (esel_db == 0) return mask;
  auto const arriving_dbm_hz = [&](double hz) {
    return exchange_mask_dbm_hz.at(hz) - (cable[0] + cable[1] * std::sqrt(hz / 1e6) + cable[2] * hz / 1e6) * esel_db;
  };
  double last_hz = to_hz;
  while (last_hz >= from_hz && !(arriving_dbm_hz(last_hz) > mus_dbm_hz)) last_hz -= usual_spacing_hz;
  for (std::size_t k = 0; k < mask.size() && frequencies_hz[k] <= last_hz; ++k) {
    if (frequencies_hz[k] < from_hz) continue;
    double const ramp = std::max(1 - (last_hz - frequencies_hz[k]) / dpbo_ramp_hz, 0.0);
    double const floor = dpbo_floor_dbm_hz + ramp * (dpbo_last_floor_dbm_hz - dpbo_floor_dbm_hz);
    mask[k] = std::max(arriving_dbm_hz(frequencies_hz[k]), floor);
  }
  return mask;
}

}  // namespace tonewise::plant
