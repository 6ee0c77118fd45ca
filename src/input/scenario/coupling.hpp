#pragma once

#include "input/scenario/scenario.hpp"

namespace tonewise::input {

/// Reads how the coupling varies with the pair and the frequency into a binder that has its loops.
void read_coupling(Section const& top, std::vector<LineLayout> const& layout, plant::Binder& binder, Reading& reading);

}  // namespace tonewise::input
