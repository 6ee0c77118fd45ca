#pragma once

// The JSON of each tool that solves fields or simulates echoes.

#include <string>

#include "tools/physics/cable.hpp"
#include "tools/physics/echo.hpp"
#include "tools/physics/poisson.hpp"

namespace tonewise::report {

std::string result_json(input::CrossSectionFile const& file, tools::CableResult const& result,
                        device::Ranks const& ranks);
std::string result_json(input::BoxFile const& file, tools::PoissonResult const& result, device::Ranks const& ranks);
std::string result_json(input::EchoFile const& file, tools::EchoResult const& result, device::Ranks const& ranks);

}  // namespace tonewise::report
