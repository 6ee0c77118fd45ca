#pragma once

#include "report/report.hpp"
#include "tools/evaluate.hpp"

namespace tonewise::report {

/// The only file is tones.csv.
Report evaluate_report(input::Scenario const& scenario, Evaluation const& evaluation, device::Ranks const& ranks);

}  // namespace tonewise::report
