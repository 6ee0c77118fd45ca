#pragma once

#include <vector>

#include "input/reading.hpp"
#include "plant/spectrum.hpp"

namespace tonewise::input {

/// Lowers one line's mask, in watts per tone, by `notches`.
void apply_notches(Field const& field, plant::ToneGrid const& grid, std::vector<double>& mask_w);

/// The same by upstream power back-off, for a line with these direct gains.
void apply_back_off(Field const& field, plant::ToneGrid const& grid, std::vector<double> const& direct_gains,
                    std::vector<double>& mask_w);

}  // namespace tonewise::input
