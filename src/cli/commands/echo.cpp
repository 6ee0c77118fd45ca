#include <utility>

#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"
#include "cli/world.hpp"
#include "report/physics/echo.hpp"

namespace tonewise::cli {

ExitStatus echo_command(Arguments const& arguments, device::Ranks const& ranks) {
  formats::Node document = prepare_document(arguments, ranks);
  if (!is_leader(ranks)) return answered;
  input::EchoFile const file = input::read_echo_file(std::move(document), arguments.input);

  std::optional<tools::EchoResult> const result = tools::echoes(file, Monitor(arguments, ranks).context());
  if (!result) return nothing_to_show(ranks);
  deliver(report::echo_report(file, *result, ranks), arguments, ranks);
  return answered;
}

}  // namespace tonewise::cli
