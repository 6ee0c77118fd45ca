#pragma once

#include <string>
#include <vector>

#include "input/scenario/scenario.hpp"

namespace tonewise::report {

/// Returns the content of tones.csv, from (tone, line) arrays.
std::string tones_csv(input::Scenario const& scenario, std::vector<int> const& bits,
                      std::vector<double> const& power_w);

}  // namespace tonewise::report
