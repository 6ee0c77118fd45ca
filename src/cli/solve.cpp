#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "report/report.hpp"
#include "report/results.hpp"
#include "report/summary.hpp"
#include "tonewise/tonewise.hpp"

namespace tonewise::cli {

ExitStatus solve_command(Arguments const& arguments) {
  input::Scenario const scenario = prepare_run(arguments);
  warn_of_ignored(scenario.problem, scenario.options.algorithm);
  ProgressDisplay display(arguments.quiet);
  Options options = display.attach(scenario.options);
  std::vector<Progress> history;
  options.on_progress = [&history, show = options.on_progress](Progress const& now) {
    if (history.empty() || now.objective != history.back().objective || now.bound != history.back().bound)
      history.push_back(now);
    if (show) show(now);
  };
  Solution const solution = solve(scenario.problem, options);
  display.clear();

  deliver(arguments, {fmt::format("{}\n{}\n", report::aligned(report::line_rows(scenario, solution)),
                                  fmt::join(report::verdict(scenario, solution), "\n")),
                      [&] { return report::result_document(scenario, solution); },
                      {{"tones.csv", [&] { return report::tones_csv(scenario, solution.bits, solution.power_w); }},
                       {"report.html", [&] { return report::report_html(scenario, solution, history); }}}});
  return exit_status(solution);
}

}  // namespace tonewise::cli
