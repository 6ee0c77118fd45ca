#pragma once

#include <cstdint>
#include <vector>

#include "plant/loop.hpp"

namespace tonewise::plant {

enum class Direction { down, up };

struct Binder {
  std::vector<Cable> cables;
  std::vector<Loop> loops;
  Direction direction = Direction::down;
  double fext_db = -45;              ///< Far-end coupling at 1 MHz over 1 km.
  std::vector<double> offsets_db{};  ///< Added to that for each (receiver, transmitter); may be empty.
};

/// Power gains as (frequency, receiver, transmitter).
std::vector<double> binder_gains(Binder const& binder, std::vector<double> const& frequencies_hz);

/// Normal in dB, with the 99th percentile at 0, the worst case. A pair's offset is the same both ways, and does not
/// depend on how many lines there are.
std::vector<double> draw_offsets_db(int lines, std::uint64_t seed, double spread_db);

}  // namespace tonewise::plant
