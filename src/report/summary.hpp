#pragma once

#include <string>
#include <vector>

#include "input/scenario/scenario.hpp"
#include "tonewise/solution.hpp"

namespace tonewise::report {

/// Rows of cells, the first of them the heading. The first column is a name and the last a remark.
using Rows = std::vector<std::vector<std::string>>;

/// In columns for a terminal: numbers to the right, names and remarks to the left.
std::string aligned(Rows const& rows);

/// Each line's rate and power beside its rate with static spectra.
Rows line_rows(input::Scenario const& scenario, Solution const& solution);

/// What has been proved, and why the run stopped if it was cut short, a sentence each.
std::vector<std::string> verdict(input::Scenario const& scenario, Solution const& solution);

std::string describe_objective(Problem const& problem, double value);
std::string describe_percent(double share);
std::string describe_dbm(double watts);

}  // namespace tonewise::report
