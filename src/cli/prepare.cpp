#include "cli/prepare.hpp"

#include "cli/output.hpp"
#include "cli/world.hpp"
#include "device/runtime.hpp"
#include "tools/check.hpp"

namespace tonewise::cli {
namespace {

void check_output_and_start(Arguments const& arguments, device::Ranks const& ranks) {
  if (!arguments.output.empty()) check_writable(arguments.output);
  start_kokkos(arguments, ranks);
}

}  // namespace

void start_kokkos(Arguments const& arguments, device::Ranks const& ranks) {
  device::start(arguments.kokkos, ranks);
  if (!arguments.quiet) log_ranks(ranks);
}

input::Scenario load_outline(Arguments const& arguments, device::Ranks const& ranks) {
  input::Scenario scenario =
      input::read_outline(input::read_document(arguments.input, arguments.settings), arguments.input, {},
                          arguments.complex ? formats::Phases::kept : formats::Phases::dropped);
  print_warnings(scenario.reading.warnings, ranks);
  return scenario;
}

input::Scenario prepare_run(Arguments const& arguments, device::Ranks const& ranks) {
  input::Scenario scenario = load_outline(arguments, ranks);
  check_output_and_start(arguments, ranks);
  tools::check(scenario, {ranks});
  return scenario;
}

jobs::Outlines load_outlines(Arguments const& arguments, device::Ranks const& ranks) {
  return jobs::read_outlines(input::read_document(arguments.input, arguments.settings), arguments.input,
                             warning_context(ranks));
}

jobs::Outlines prepare_runs(Arguments const& arguments, device::Ranks const& ranks) {
  jobs::Outlines outlines = load_outlines(arguments, ranks);
  check_output_and_start(arguments, ranks);
  for (input::Scenario const& outline : outlines) tools::check(outline, {ranks});
  return outlines;
}

input::Study prepare_study(Arguments const& arguments, device::Ranks const& ranks) {
  input::Study study(arguments.input, arguments.settings);
  check_output_and_start(arguments, ranks);
  return study;
}

formats::Node prepare_document(Arguments const& arguments, device::Ranks const& ranks) {
  formats::Node document = input::read_document(arguments.input, arguments.settings);
  check_output_and_start(arguments, ranks);
  return document;
}

}  // namespace tonewise::cli
