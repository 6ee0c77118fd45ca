#pragma once

#include <string>
#include <vector>

#include "report/comparison.hpp"
#include "report/regions.hpp"

namespace tonewise::report {

/// The content of report.html. `history` is the run's progress wherever the answer or the bound moved.
std::string report_html(input::Scenario const& scenario, Solution const& solution,
                        std::vector<Progress> const& history);
std::string report_html(Comparison const& comparison);
std::string report_html(Regions const& regions);

}  // namespace tonewise::report
