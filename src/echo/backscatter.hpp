#pragma once

#include "echo/ladder.hpp"

namespace tonewise::echo {

/// The trace of an endless length of one cable: the mismatch at the source, and the slow tail that its losses scatter.
std::vector<double> backscatter(Ladders const& ladders, int cable, double source_ohm, Pulse const& pulse);

}  // namespace tonewise::echo
