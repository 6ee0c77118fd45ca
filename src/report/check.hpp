#pragma once

#include "report/report.hpp"
#include "tools/check.hpp"

namespace tonewise::report {

/// The text is the scenario in full, as YAML, with the plan in comments. There are no files.
Report check_report(input::Scenario const& scenario, tools::CheckResult const& result);

}  // namespace tonewise::report
