#include <fmt/format.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "device/ranks.hpp"
#include "problem/names.hpp"
#include "report/report.hpp"

namespace tonewise::cli {

ExitStatus compare_command(Arguments const& arguments) {
  input::Scenario const scenario = prepare_run(arguments);
  std::vector<Algorithm> const algorithms =
      chosen_algorithms(arguments, {exact_if_quick(scenario), Algorithm::isb, Algorithm::dsb, Algorithm::scale,
                                    Algorithm::mipb, Algorithm::iwf, Algorithm::static_spectra});
  for (Algorithm const algorithm : algorithms) warn_of_ignored(scenario.problem, algorithm);
  ProgressDisplay display(arguments.quiet);
  auto const run = [&](Algorithm algorithm) {
    Options options = scenario.options;
    options.algorithm = algorithm;
    return solve(scenario.problem, display.attach(options, fmt::format("{}: ", name_of(algorithm_names, algorithm))));
  };
  // The bound comes first, from OSB if that is asked for.
  Algorithm const prover =
      std::count(algorithms.begin(), algorithms.end(), Algorithm::osb) > 0 ? Algorithm::osb : Algorithm::automatic;
  report::Comparison comparison{scenario, {}, run(prover)};
  for (Algorithm const algorithm : algorithms) {
    if (algorithm != prover && device::ranks().any(interrupt_requested())) continue;
    comparison.solutions.push_back(algorithm == prover ? comparison.proof : run(algorithm));
    comparison.solutions.back().algorithm = algorithm;
  }
  display.clear();
  deliver(arguments, {fmt::format("{}\n{}\n", report::aligned(comparison.rows()), comparison.conclusion()),
                      [&] { return comparison.document(); },
                      {{"compare.csv", [&] { return comparison.csv(); }},
                       {"report.html", [&] { return report_html(comparison); }}}});
  return interrupt_requested() ? interrupted : exit_status(comparison.proof);
}

}  // namespace tonewise::cli
