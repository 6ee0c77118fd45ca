#include "report/export.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus export_command(Arguments const& arguments, device::Ranks const& ranks) {
  input::Scenario const scenario = prepare_run(arguments, ranks);
  tools::ExportRequest const request{arguments.breakpoints, arguments.per_group};
  tools::ExportResult const result = tools::export_breakpoints(scenario, request, Monitor(arguments, ranks).context());
  deliver(report::export_report(scenario, result, ranks), arguments, ranks);
  if (interrupt_requested()) return interrupted;
  return result.misses_targets() ? targets_not_met : answered;
}

}  // namespace tonewise::cli
