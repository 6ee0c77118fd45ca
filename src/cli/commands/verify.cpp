#include "report/verify.hpp"

#include <algorithm>
#include <thread>

#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus verify_command(Arguments const& arguments, device::Ranks const& ranks) {
  int const cores = std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
  tools::VerifyRequest const request{arguments.time_limit_s, arguments.threads > 0 ? arguments.threads : cores};
  Directions<tools::VerifyResult> directions({});
  for (fs::path const& path : input::solved_folders(arguments.input)) {
    input::ResultFolder const folder = input::read_result_folder(path, arguments.inputs);
    print_warnings(folder.scenario.reading.warnings, ranks);
    auto const& result =
        directions.results.emplace_back(tools::verify_result(folder, request, Monitor(arguments, ranks).context()));
    ExitStatus const unproved = result.stop == Stop::cancelled ? interrupted : failed;
    directions.add(report::verify_report(result), result.outcome() == verify::Outcome::proved ? answered : unproved);
  }
  deliver(directions.report(), arguments, ranks);
  return directions.status;
}

}  // namespace tonewise::cli
