#pragma once

#include <optional>
#include <vector>

#include "input/scenario/levels.hpp"
#include "input/scenario/loops.hpp"
#include "input/scenario/scenario.hpp"

namespace tonewise::input {

/// One line of a scenario, with everything that it inherits.
struct LineEntry {
  Line line;
  LineLayout layout;
  std::vector<double> noise_w;  ///< Per tone.
  std::vector<double> mask_w;   ///< Per tone. For a fixed line, what it sends.
};

/// Reads `lines`, with `count` and line files expanded. `channel_lines` is the number in the channel file, if any.
std::vector<LineEntry> read_lines(Section const& top, plant::ToneGrid const& grid, std::optional<int> channel_lines,
                                  CableShelf& shelf, Reading& reading);

}  // namespace tonewise::input
