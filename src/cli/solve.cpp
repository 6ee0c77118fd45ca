#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "io/results.hpp"
#include "io/summary.hpp"
#include "tonewise/tonewise.hpp"

namespace tonewise::cli {

ExitStatus solve_command(Arguments const& arguments) {
  io::Scenario const scenario = prepare_run(arguments);
  warn_of_ignored(scenario.problem, scenario.options.algorithm);
  ProgressDisplay display(arguments.quiet);
  Solution const solution = solve(scenario.problem, display.attach(scenario.options));
  display.clear();

  deliver(arguments, {fmt::format("{}\n{}\n", io::aligned(io::line_rows(scenario, solution)),
                                  fmt::join(io::verdict(scenario, solution), "\n")),
                      [&] { return io::result_document(scenario, solution); },
                      {{"tones.csv", [&] { return io::tones_csv(scenario, solution.bits, solution.power_w); }}}});
  return exit_status(solution);
}

}  // namespace tonewise::cli
