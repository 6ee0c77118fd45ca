#include "report/region.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus region_command(Arguments const& arguments, device::Ranks const& ranks) {
  input::Scenario scenario = prepare_run(arguments, ranks);
  tools::RegionRequest const request{arguments.x, arguments.y, arguments.algorithms, arguments.points};
  tools::MemoryNeed const need = tools::memory_for_region(scenario, request, {ranks});
  tools::RegionResult const result = run_with_gains(
      scenario, need, ranks, [&] { return tools::region(scenario, request, Monitor(arguments, ranks).context()); });
  deliver(report::region_report(scenario, result, ranks), arguments, ranks);
  if (interrupt_requested()) return interrupted;
  return result.has_points() ? answered : targets_not_met;
}

}  // namespace tonewise::cli
