#pragma once

#include <optional>
#include <vector>

#include "input/reading.hpp"
#include "plant/spectrum.hpp"

namespace tonewise::input {

/// The tones of a list like [[33, 255]].
std::vector<int> read_ranges(Field const& field, int least_index);

/// The number of tones, if the scenario or its profile states them.
std::optional<std::size_t> stated_tones(Section const& top);

/// A scenario's `tones`. If it has a channel file, `rows` are that file's, which supply what the scenario leaves out.
/// Their labels are settled here.
plant::ToneGrid read_tones(Field const& field, RowLabels* rows, Reading& reading);

}  // namespace tonewise::input
