#pragma once

#include "report/report.hpp"
#include "tools/batch/draws.hpp"

namespace tonewise::report {

Report draws_report(input::Study const& study, tools::DrawsResult const& result, device::Ranks const& ranks);

}  // namespace tonewise::report
