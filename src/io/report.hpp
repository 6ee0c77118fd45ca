#pragma once

#include <string>
#include <vector>

#include "io/comparison.hpp"
#include "io/regions.hpp"

namespace tonewise::io {

/// The content of report.html. `history` is the run's progress wherever the answer or the bound moved.
std::string report_html(Scenario const& scenario, Solution const& solution, std::vector<Progress> const& history);
std::string report_html(Comparison const& comparison);
std::string report_html(Regions const& regions);

}  // namespace tonewise::io
