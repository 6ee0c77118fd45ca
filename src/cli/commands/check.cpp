#include "report/check.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus check_command(Arguments const& arguments, device::Ranks const& ranks) {
  input::Scenario const scenario = prepare_run(arguments, ranks);
  tools::CheckResult const result = tools::check(scenario, {ranks});
  deliver(report::check_report(scenario, result), arguments, ranks);
  return answered;
}

}  // namespace tonewise::cli
