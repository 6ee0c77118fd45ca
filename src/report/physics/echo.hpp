#pragma once

#include "report/report.hpp"
#include "tools/physics/echo.hpp"

namespace tonewise::report {

/// The files are echo.csv, through.csv, echo.svg and report.html.
Report echo_report(input::EchoFile const& file, tools::EchoResult const& result, device::Ranks const& ranks);

}  // namespace tonewise::report
