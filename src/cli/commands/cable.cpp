#include <utility>

#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"
#include "cli/world.hpp"
#include "report/physics/cable.hpp"

namespace tonewise::cli {

ExitStatus cable_command(Arguments const& arguments, device::Ranks const& ranks) {
  formats::Node document = prepare_document(arguments, ranks);
  if (!is_leader(ranks)) return answered;
  input::CrossSectionFile const file = input::read_cross_section_file(std::move(document), arguments.input);
  if (!arguments.output.empty()) input::check_output(file.reading, fs::path(arguments.output) / "cable.yaml");

  std::optional<tools::CableResult> const result = tools::cable(file, Monitor(arguments, ranks).context());
  if (!result) return nothing_to_show(ranks);
  deliver(report::cable_report(file, *result, ranks), arguments, ranks);
  return answered;
}

}  // namespace tonewise::cli
