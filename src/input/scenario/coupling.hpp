#pragma once

#include <vector>

#include "input/scenario/scenario.hpp"

namespace tonewise::input {

/// `fext_offsets_db` as a (receiver, transmitter) matrix: given, in a file, or drawn.
std::vector<double> read_offsets_db(Field const& field, int lines, Reading& reading);

/// Lowers the crosstalk within each group of `vectoring` to its residual.
void apply_vectoring(Field const& field, std::vector<LineLayout> const& layout, std::vector<double>& gains);

}  // namespace tonewise::input
