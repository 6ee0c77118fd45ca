#include "report/verify.hpp"

#include <algorithm>
#include <thread>

#include "cli/monitor.hpp"
#include "cli/output.hpp"

namespace tonewise::cli {

ExitStatus verify_command(Arguments const& arguments, device::Ranks const& ranks) {
  input::ResultFolder const folder = input::read_result_folder(arguments.input, arguments.inputs);
  int const cores = std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
  tools::VerifyRequest const request{arguments.time_limit_s, arguments.threads > 0 ? arguments.threads : cores};
  tools::VerifyResult const result = tools::verify_result(folder, request, Monitor(arguments, ranks).context());
  deliver(report::verify_report(result), arguments, ranks);
  if (result.outcome() == verify::Outcome::proved) return answered;
  return result.stop == Stop::cancelled ? interrupted : failed;
}

}  // namespace tonewise::cli
