#include "report/compare.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus compare_command(Arguments const& arguments, device::Ranks const& ranks) {
  input::Scenario const scenario = prepare_run(arguments, ranks);
  tools::CompareRequest const request{arguments.algorithms};
  tools::CompareResult const result = tools::compare(scenario, request, Monitor(arguments, ranks).context());
  deliver(report::compare_report(scenario, result, ranks), arguments, ranks);
  return interrupt_requested() ? interrupted : exit_status(result.proof);
}

}  // namespace tonewise::cli
