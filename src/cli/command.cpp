#include "cli/command.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <stdexcept>

#include "balance/plan.hpp"
#include "exec/runtime.hpp"

namespace tonewise::cli {

void warn(std::string const& message) { fmt::print(stderr, "tonewise: warning: {}\n", message); }

void print(std::string const& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::runtime_error("the standard output cannot be written");
  }
}

io::Scenario load_scenario(Arguments const& arguments) {
  io::Scenario scenario = io::read_scenario(arguments.input, arguments.settings);
  for (std::string const& warning : scenario.reading.warnings) warn(warning);
  return scenario;
}

io::Scenario prepare_run(Arguments const& arguments) {
  io::Scenario scenario = load_scenario(arguments);
  if (!arguments.output.empty()) io::check_writable(arguments.output);
  exec::start(arguments.kokkos);
  try {
    balance::make_plan(scenario.problem, scenario.options);
  } catch (InputError const& error) {
    io::Node const& solver = *scenario.document.find("solver");
    char const* const key = scenario.options.search == Search::exhaustive ? "search" : "algorithm";
    throw InputError(fmt::format("{}: solver.{}: {}", solver.find(key)->origin.describe(), key, error.what()));
  }
  return scenario;
}

ExitStatus exit_status(Solution const& solution) {
  if (solution.stop == Stop::cancelled) return interrupted;
  return solution.status == Status::certified || solution.status == Status::feasible ? answered : targets_not_met;
}

}  // namespace tonewise::cli
