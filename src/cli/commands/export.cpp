#include "report/export.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"
#include "tools/export/standard.hpp"

namespace tonewise::cli {

ExitStatus export_command(Arguments const& arguments, device::Ranks const& ranks) {
  Directions<tools::ExportResult> directions(prepare_runs(arguments, ranks));
  tools::ExportRequest const request{arguments.breakpoints, arguments.per_group};
  for (input::Scenario const& scenario : directions.scenarios) tools::check_exportable(scenario, request);
  std::vector<report::ExportedDirection> exported;
  for (input::Scenario& scenario : directions.scenarios) {
    tools::MemoryNeed const need = tools::memory_to_solve(scenario, scenario.options.algorithm, {ranks});
    auto const& result = directions.results.emplace_back(run_with_gains(scenario, need, ranks, [&] {
      return tools::export_breakpoints(scenario, request, Monitor(arguments, ranks).context());
    }));
    directions.add(report::export_report(scenario, result, ranks), exit_status(scenario.problem, result.given));
    exported.push_back({&scenario, &result});
  }
  report::Report report = directions.report();
  report::add_tr355(report, exported);
  deliver(report, arguments, ranks);
  return directions.status;
}

}  // namespace tonewise::cli
