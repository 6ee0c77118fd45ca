#include "input/scenario/shaping.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tonewise::input {
namespace {

/// Lowers the mask to `dbm_hz(frequency)` from from_hz to to_hz, inclusive.
template <class Level>
void limit_band(Section const& band, plant::ToneGrid const& grid, std::vector<double>& mask_w, Level const& dbm_hz) {
  double const from_hz = band.need("from_hz").number(0, 1e12);
  Field const end = band.need("to_hz");
  double const to_hz = end.number(0, 1e12);
  if (to_hz < from_hz) end.fail(fmt::format("must be at least from_hz ({})", from_hz));
  if (to_hz < grid.spacing_hz) end.fail("is under the tone spacing, and looks like kHz or MHz: it must be in Hz");
  for (int k = 0; k < grid.size(); ++k) {
    double const hz = grid.frequencies_hz[k];
    if (hz >= from_hz && hz <= to_hz) mask_w[k] = std::min(mask_w[k], grid.watts(dbm_hz(hz)));
  }
}

}  // namespace

void apply_notches(Field const& field, plant::ToneGrid const& grid, std::vector<double>& mask_w) {
  for (Field const& item : field.items("[{from_hz: 1810000, to_hz: 2000000, dbm_hz: -80}]", 0, 1024)) {
    Section const notch(item, {"from_hz", "to_hz", "dbm_hz"});
    double const level = notch.has("dbm_hz") ? notch.need("dbm_hz").number(-300, 0) : -HUGE_VAL;
    limit_band(notch, grid, mask_w, [&](double /*hz*/) { return level; });
  }
}

void apply_back_off(Field const& field, plant::ToneGrid const& grid, std::vector<double> const& direct_gains,
                    std::vector<double>& mask_w) {
  double const length_db = plant::electrical_length_db(grid.frequencies_hz, direct_gains);
  for (Field const& item : field.items("[{from_hz: 3750000, to_hz: 5200000, a: 47.3, b: 21.14}]", 0, 1024)) {
    Section const band(item, {"from_hz", "to_hz", "a", "b"});
    double const a = band.need("a").number(0, 200);
    double const b = band.need("b").number(0, 200);
    limit_band(band, grid, mask_w, [&](double hz) { return plant::backed_off_dbm_hz(a, b, length_db, hz); });
  }
}

}  // namespace tonewise::input
