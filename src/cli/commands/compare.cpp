#include "report/compare.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus compare_command(Arguments const& arguments, device::Ranks const& ranks) {
  input::Scenario scenario = prepare_run(arguments, ranks);
  tools::CompareRequest const request{arguments.algorithms};
  tools::MemoryNeed const need = tools::memory_to_compare(scenario, request, {ranks});
  tools::CompareResult const result = run_with_gains(
      scenario, need, ranks, [&] { return tools::compare(scenario, request, Monitor(arguments, ranks).context()); });
  deliver(report::compare_report(scenario, result, ranks), arguments, ranks);
  return interrupt_requested() ? interrupted : exit_status(result.proof);
}

}  // namespace tonewise::cli
