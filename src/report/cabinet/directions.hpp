#pragma once

#include <vector>

#include "report/report.hpp"

namespace tonewise::report {

/// Joins the reports of a scenario's two directions, downstream first. Each keeps its files, in a folder `down` or
/// `up`. The report of a scenario with one direction is returned as it is.
Report joined(std::vector<Report> reports);

}  // namespace tonewise::report
