#pragma once

#include "report/report.hpp"
#include "tools/verify.hpp"

namespace tonewise::report {

Report verify_report(tools::VerifyResult const& result);

}  // namespace tonewise::report
