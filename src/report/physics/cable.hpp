#pragma once

#include "report/report.hpp"
#include "tools/physics/cable.hpp"

namespace tonewise::report {

/// The files are cable.yaml and field.svg.
Report cable_report(input::CrossSectionFile const& file, tools::CableResult const& result, device::Ranks const& ranks);

}  // namespace tonewise::report
