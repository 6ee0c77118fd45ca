#pragma once

// The steps before a tool runs. All ranks take them together, and bad input is refused before any long work.

#include <algorithm>
#include <deque>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "input/study.hpp"
#include "report/cabinet/directions.hpp"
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

/// The same two for the commands that take a scenario with both directions. They return an outline for each.
std::deque<input::Scenario> load_outlines(Arguments const& arguments, device::Ranks const& ranks);
std::deque<input::Scenario> prepare_runs(Arguments const& arguments, device::Ranks const& ranks);

/// Reads a study, checks the output folder, and starts Kokkos.
input::Study prepare_study(Arguments const& arguments, device::Ranks const& ranks);

/// A command's runs on each direction of a scenario. It keeps alive what their reports refer to.
template <class Result>
struct Directions {
  explicit Directions(std::deque<input::Scenario> outlines) : scenarios(std::move(outlines)) {}

  void add(report::Report report, ExitStatus own) {
    reports.push_back(std::move(report));
    status = std::max(status, own);
  }

  report::Report report() const { return report::joined(reports); }

  std::deque<input::Scenario> scenarios;
  std::deque<Result> results;
  std::vector<report::Report> reports;
  ExitStatus status = answered;
};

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
