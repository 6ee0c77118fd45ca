#include "report/check.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus check_command(Arguments const& arguments, device::Ranks const& ranks) {
  input::Scenario const scenario = prepare_run(arguments, ranks);
  device::Context context{ranks};
  context.on_warning = [&](std::string const& message) { print_warnings({message}, ranks); };
  tools::CheckResult const result = tools::check(scenario, context);
  deliver(report::check_report(scenario, result), arguments, ranks);
  return answered;
}

}  // namespace tonewise::cli
