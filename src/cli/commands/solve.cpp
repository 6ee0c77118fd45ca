#include "report/solve.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus solve_command(Arguments const& arguments, device::Ranks const& ranks) {
  input::Scenario scenario = prepare_run(arguments, ranks);
  tools::MemoryNeed const need = tools::memory_to_solve(scenario, scenario.options.algorithm, {ranks});
  tools::SolveResult const result = run_with_gains(
      scenario, need, ranks, [&] { return tools::solve(scenario, Monitor(arguments, ranks).context()); });
  deliver(report::solve_report(scenario, result, ranks), arguments, ranks);
  return exit_status(result.solution);
}

}  // namespace tonewise::cli
