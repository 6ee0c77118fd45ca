#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "io/json.hpp"
#include "io/results.hpp"
#include "io/summary.hpp"
#include "tonewise/tonewise.hpp"

namespace tonewise::cli {

ExitStatus solve_command(Arguments const& arguments) {
  io::Scenario const scenario = prepare_run(arguments);
  ProgressDisplay display(arguments.quiet);
  Solution const solution = solve(scenario.problem, display.attach(scenario.options));
  display.clear();

  bool const writes = !arguments.output.empty();
  std::string const json = writes || arguments.json ? io::to_json(io::result_document(scenario, solution)) : "";
  auto const show = [&] {
    print(arguments.json ? json
                         : fmt::format("{}\n{}\n", io::aligned(io::line_rows(scenario, solution)),
                                       fmt::join(io::verdict(scenario, solution), "\n")));
  };
  try {
    if (writes) {
      io::fs::path const folder = arguments.output;
      io::StagedFiles files;
      files.write(folder / "tones.csv", io::tones_csv(scenario, solution.bits, solution.power_w));
      files.write(folder / "result.json", json);
      files.commit();
    }
  } catch (std::exception const&) {
    show();  // A full disk should not cost the user the rates too.
    throw;
  }
  show();
  return exit_status(solution);
}

}  // namespace tonewise::cli
