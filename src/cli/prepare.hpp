#pragma once

// The steps before a tool runs. All ranks take them together, and bad input is refused before any long work.

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "input/scenario/scenario.hpp"
#include "tone/precoder/precoder.hpp"
#include "tools/memory.hpp"

namespace tonewise::cli {

/// Starts Kokkos, and logs where the ranks run if there are several.
void start_kokkos(Arguments const& arguments, device::Ranks const& ranks);

/// Reads the scenario's outline, which lacks the gains of a large modelled channel, and prints its warnings.
input::Scenario load_outline(Arguments const& arguments, device::Ranks const& ranks);

/// Loads the outline for a command that will solve it: also checks the output folder and the solver's plan, and starts
/// Kokkos.
input::Scenario prepare_run(Arguments const& arguments, device::Ranks const& ranks);

/// Builds the outline's gains and returns tool(). A lack of memory at any point is told as the whole run's need.
template <class Tool>
auto run_with_gains(input::Scenario& outline, tools::MemoryNeed const& need, device::Ranks const& ranks,
                    Tool const& tool) {
  return tools::within_memory(outline, need, ranks, [&] {
    print_warnings(input::build_gains(outline, tone::device_precoder({ranks})), ranks);
    return tool();
  });
}

/// Reads an input that is no scenario, checks the output folder, and starts Kokkos.
formats::Node prepare_document(Arguments const& arguments, device::Ranks const& ranks);

}  // namespace tonewise::cli
