#include "report/solve.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus solve_command(Arguments const& arguments, device::Ranks const& ranks) {
  Directions<tools::SolveResult> directions(prepare_runs(arguments, ranks));
  for (input::Scenario& scenario : directions.scenarios) {
    tools::MemoryNeed const need = tools::memory_to_solve(scenario, scenario.options.algorithm, {ranks});
    auto const& result = directions.results.emplace_back(run_with_gains(
        scenario, need, ranks, [&] { return tools::solve(scenario, Monitor(arguments, ranks).context()); }));
    directions.add(report::solve_report(scenario, result, ranks), exit_status(result.solution));
  }
  deliver(directions.report(), arguments, ranks);
  return directions.status;
}

}  // namespace tonewise::cli
