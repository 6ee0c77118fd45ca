#include "report/self_test.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus self_test_command(Arguments const& arguments, device::Ranks const& ranks) {
  start_kokkos(arguments, ranks);
  tools::SelfTestResult const result = tools::self_test(Monitor(arguments, ranks).context());
  if (result.interrupted) return nothing_to_show(ranks);
  deliver(report::self_test_report(result, ranks), arguments, ranks);
  return result.passed() ? answered : failed;
}

}  // namespace tonewise::cli
