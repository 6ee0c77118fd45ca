#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "plant/binder.hpp"
#include "plant/spectrum.hpp"

namespace tonewise::plant {

/// The usual settings of one DSL flavour. They approximate its standard, and claim no conformance.
struct Profile {
  std::string_view name;
  Direction direction;
  double spacing_hz;
  double symbol_rate_hz;
  std::vector<std::pair<int, int>> tone_ranges;  ///< Inclusive.
  double power_dbm;
  int max_bits;
  Breakpoints mask_dbm_hz;
};

std::vector<Profile> const& profiles();

}  // namespace tonewise::plant
