#include "cli/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "balance/plan.hpp"
#include "cli/world.hpp"
#include "device/runtime.hpp"
#include "problem/names.hpp"
#include "report/json.hpp"

namespace tonewise::cli {

void warn_from_any_rank(std::string const& message) { fmt::print(stderr, "tonewise: warning: {}\n", message); }

void warn(std::string const& message) {
  if (is_leader()) warn_from_any_rank(message);
}

void start_kokkos(Arguments const& arguments) {
  device::start(arguments.kokkos);
  if (!arguments.quiet) log_ranks();
}

void print(std::string const& text) {
  if (!is_leader()) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::runtime_error("the standard output cannot be written");
  }
}

input::Scenario load_scenario(Arguments const& arguments) {
  input::Scenario scenario = input::read_scenario(arguments.input, arguments.settings);
  for (std::string const& warning : scenario.reading.warnings) warn(warning);
  return scenario;
}

input::Scenario prepare_run(Arguments const& arguments) {
  input::Scenario scenario = load_scenario(arguments);
  if (!arguments.output.empty()) check_writable(arguments.output);
  start_kokkos(arguments);
  try {
    balance::make_plan(scenario.problem, scenario.options);
  } catch (InputError const& error) {
    formats::Node const& solver = *scenario.document.find("solver");
    char const* const key = scenario.options.search == Search::exhaustive ? "search" : "algorithm";
    throw InputError(fmt::format("{}: solver.{}: {}", solver.find(key)->origin.describe(), key, error.what()));
  }
  return scenario;
}

formats::Node prepare_document(Arguments const& arguments) {
  formats::Node document = input::read_document(arguments.input, arguments.settings);
  if (!arguments.output.empty()) check_writable(arguments.output);
  start_kokkos(arguments);
  return document;
}

Algorithm exact_if_quick(input::Scenario const& scenario) {
  Options options = scenario.options;
  if (options.algorithm != Algorithm::osb) options.algorithm = Algorithm::automatic;
  return balance::make_plan(scenario.problem, options).algorithm == Algorithm::osb ? Algorithm::osb
                                                                                   : Algorithm::automatic;
}

std::vector<Algorithm> chosen_algorithms(Arguments const& arguments, std::vector<Algorithm> usual) {
  if (arguments.algorithms.empty()) return usual;
  std::vector<Algorithm> chosen;
  for (std::string const& name : arguments.algorithms) {
    formats::Node node = formats::Node::of_text(name);
    node.adopt({std::make_shared<std::string>("--algorithms")});
    Algorithm const algorithm = formats::Field(node, "the algorithm").named(algorithm_names).value;
    if (std::find(chosen.begin(), chosen.end(), algorithm) == chosen.end()) chosen.push_back(algorithm);
  }
  return chosen;
}

void warn_of_ignored(Problem const& problem, Algorithm algorithm) {
  if (algorithm == Algorithm::automatic || algorithm == Algorithm::osb || algorithm == Algorithm::isb) return;
  std::string_view const name = name_of(algorithm_names, algorithm);
  bool const targets = std::any_of(problem.lines.begin(), problem.lines.end(),
                                   [](Line const& line) { return line.min_bits_per_symbol > 0; });
  if (targets && (algorithm == Algorithm::mipb || algorithm == Algorithm::static_spectra)) {
    warn(fmt::format("{} ignores rate targets: they are only checked afterwards", name));
  }
  if (problem.objective != Objective::weighted_sum) {
    warn(fmt::format("{} does not pursue the {} objective: that is only measured afterwards", name,
                     name_of(objective_names, problem.objective)));
  }
}

void deliver(Arguments const& arguments, Output const& output) {
  if (!is_leader()) return;
  bool const writes = !arguments.output.empty();
  std::string const json = writes || arguments.json ? report::to_json(output.result()) : "";
  try {
    if (writes) {
      fs::path const folder = arguments.output;
      StagedFiles files;
      for (auto const& [name, content] : output.files) files.write(folder / name, content());
      if (output.stage_large_files) output.stage_large_files(files);
      files.write(folder / "result.json", json);
      files.commit();
    }
  } catch (std::exception const&) {
    print(arguments.json ? json : output.text);  // A full disk should not cost the user this too.
    throw;
  }
  print(arguments.json ? json : output.text);
}

ExitStatus nothing_to_show() {
  if (is_leader()) fmt::print(stderr, "tonewise: interrupted: nothing was written\n");
  return interrupted;
}

ExitStatus exit_status(Solution const& solution) {
  if (solution.stop == Stop::cancelled) return interrupted;
  return solution.status == Status::certified || solution.status == Status::feasible ? answered : targets_not_met;
}

}  // namespace tonewise::cli
