#pragma once

// The steps before a tool runs. All ranks take them together, and bad input is refused before any long work.

#include "cli/command.hpp"
#include "input/scenario/scenario.hpp"

namespace tonewise::cli {

/// Starts Kokkos, and logs where the ranks run if there are several.
void start_kokkos(Arguments const& arguments, device::Ranks const& ranks);

/// Reads the scenario and prints its warnings.
input::Scenario load_scenario(Arguments const& arguments, device::Ranks const& ranks);

/// Loads the scenario for a command that will solve it: also checks the output folder and the solver's plan, and starts
/// Kokkos.
input::Scenario prepare_run(Arguments const& arguments, device::Ranks const& ranks);

/// Reads an input that is no scenario, checks the output folder, and starts Kokkos.
formats::Node prepare_document(Arguments const& arguments, device::Ranks const& ranks);

}  // namespace tonewise::cli
