#pragma once

#include "report/report.hpp"
#include "tools/batch/batch.hpp"

namespace tonewise::report {

/// The files are results.csv, spectra.h5 and report.html.
Report batch_report(input::Study const& study, tools::BatchResult const& result, device::Ranks const& ranks);

}  // namespace tonewise::report
