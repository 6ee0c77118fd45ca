#include "report/physics/poisson.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {

ExitStatus poisson_command(Arguments const& arguments, device::Ranks const& ranks) {
  input::BoxFile const file = input::read_box_file(prepare_document(arguments, ranks), arguments.input, ranks);
  print_warnings(file.reading.warnings, ranks);

  std::optional<tools::PoissonResult> const result = tools::poisson(file, Monitor(arguments, ranks).context());
  if (!result) return nothing_to_show(ranks);
  deliver(report::poisson_report(file, *result, ranks), arguments, ranks);
  return answered;
}

}  // namespace tonewise::cli
