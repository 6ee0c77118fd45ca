#pragma once

#include "report/report.hpp"
#include "tools/physics/poisson.hpp"

namespace tonewise::report {

/// The only file is fields.h5, to which every rank sends its planes.
Report poisson_report(input::BoxFile const& file, tools::PoissonResult const& result, device::Ranks const& ranks);

}  // namespace tonewise::report
