#pragma once

#include "report/report.hpp"
#include "tools/self_test.hpp"

namespace tonewise::report {

Report self_test_report(tools::SelfTestResult const& result, device::Ranks const& ranks);

}  // namespace tonewise::report
