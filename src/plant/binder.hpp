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
  double fext_db = -45;  ///< Far-end coupling at 1 MHz over 1 km.
};

/// Power gains as (frequency, receiver, transmitter).
std::vector<double> binder_gains(Binder const& binder, std::vector<double> const& frequencies_hz);

}  // namespace tonewise::plant
