#include "report/region.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus region_command(Arguments const& arguments, device::Ranks const& ranks) {
  input::Scenario const scenario = prepare_run(arguments, ranks);
  tools::RegionRequest const request{arguments.x, arguments.y, arguments.algorithms, arguments.points};
  tools::RegionResult const result = tools::region(scenario, request, Monitor(arguments, ranks).context());
  deliver(report::region_report(scenario, result, ranks), arguments, ranks);
  if (interrupt_requested()) return interrupted;
  return result.has_points() ? answered : targets_not_met;
}

}  // namespace tonewise::cli
