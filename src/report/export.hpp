#pragma once

#include "report/report.hpp"
#include "tools/export/export.hpp"

namespace tonewise::report {

/// The files are breakpoints.csv and breakpoints.yaml.
Report export_report(input::Scenario const& scenario, tools::ExportResult const& result, device::Ranks const& ranks);

}  // namespace tonewise::report
