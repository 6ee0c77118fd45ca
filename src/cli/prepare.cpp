#include "cli/prepare.hpp"

#include "cli/output.hpp"
#include "cli/world.hpp"
#include "device/runtime.hpp"
#include "tools/check.hpp"

namespace tonewise::cli {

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
  if (!arguments.output.empty()) check_writable(arguments.output);
  start_kokkos(arguments, ranks);
  tools::check(scenario, {ranks});
  return scenario;
}

formats::Node prepare_document(Arguments const& arguments, device::Ranks const& ranks) {
  formats::Node document = input::read_document(arguments.input, arguments.settings);
  if (!arguments.output.empty()) check_writable(arguments.output);
  start_kokkos(arguments, ranks);
  return document;
}

}  // namespace tonewise::cli
