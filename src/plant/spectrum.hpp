#pragma once

#include <cmath>
#include <utility>
#include <vector>

namespace tonewise::plant {

inline double ratio_of_db(double db) { return std::pow(10, db / 10); }
inline double watts_of_dbm(double dbm) { return 1e-3 * ratio_of_db(dbm); }
inline double db_of_ratio(double ratio) { return 10 * std::log10(ratio); }
inline double dbm_of_watts(double watts) { return db_of_ratio(watts) + 30; }

struct Breakpoints;

struct ToneGrid {
  std::vector<int> indices;  ///< Rising.
  double spacing_hz = 4312.5;
  double symbol_rate_hz = 4000;
  std::vector<double> frequencies_hz;

  int size() const { return static_cast<int>(indices.size()); }
  std::vector<int> indices_at(std::vector<int> places) const;
  double watts(double dbm_hz) const { return watts_of_dbm(dbm_hz) * spacing_hz; }
  std::vector<double> watts(Breakpoints const& dbm_hz) const;  ///< On each tone.
  double dbm_hz(double watts) const { return dbm_of_watts(watts / spacing_hz); }
  template <class Number>
  double mbps(Number bits_per_symbol) const {
    return static_cast<double>(bits_per_symbol) * symbol_rate_hz / 1e6;
  }
};

/// A level in dB against frequency: straight between breakpoints and flat beyond the ends. Two breakpoints at one
/// frequency make a step, which has the first one's level.
struct Breakpoints {
  std::vector<std::pair<double, double>> points;  ///< (Hz, dB)
  bool log_frequency = false;

  double at(double frequency_hz) const;
};

}  // namespace tonewise::plant
