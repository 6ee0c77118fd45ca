#include "report/export.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus export_command(Arguments const& arguments, device::Ranks const& ranks) {
  input::Scenario scenario = prepare_run(arguments, ranks);
  tools::ExportRequest const request{arguments.breakpoints, arguments.per_group};
  tools::MemoryNeed const need = tools::memory_to_solve(scenario, scenario.options.algorithm, {ranks});
  tools::ExportResult const result = run_with_gains(scenario, need, ranks, [&] {
    return tools::export_breakpoints(scenario, request, Monitor(arguments, ranks).context());
  });
  deliver(report::export_report(scenario, result, ranks), arguments, ranks);
  if (interrupt_requested()) return interrupted;
  return result.misses_targets ? targets_not_met : answered;
}

}  // namespace tonewise::cli
