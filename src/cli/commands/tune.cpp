#include "report/cabinet/tune.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"

namespace tonewise::cli {
namespace {

constexpr double usual_percentile = 10;

ExitStatus tune_study(Arguments const& arguments, device::Ranks const& ranks) {
  input::Study const study = prepare_study(arguments, ranks);
  input::Scenario shown;
  tools::TuneResult const result =
      tools::tune(study, arguments.percentile.value_or(usual_percentile), shown, Monitor(arguments, ranks).context());
  deliver(report::tune_report(shown, result, ranks), arguments, ranks);
  return exit_status(shown.problem, result.tuned);
}

}  // namespace

ExitStatus tune_command(Arguments const& arguments, device::Ranks const& ranks) {
  if (input::is_study(arguments.input)) return tune_study(arguments, ranks);
  if (arguments.percentile)
    throw InputError(arguments.input + ": --percentile is for a study's draws, and this is a scenario");
  Directions<tools::TuneResult> directions(prepare_runs(arguments, ranks));
  bool const either =
      std::any_of(directions.scenarios.begin(), directions.scenarios.end(),
                  [](input::Scenario const& scenario) { return tools::why_untunable(scenario).empty(); });
  for (input::Scenario& scenario : directions.scenarios) {
    if (std::string const cause = tools::why_untunable(scenario); either && !cause.empty()) {
      directions.add(report::untuned_report(cause), answered);
      continue;
    }
    tools::MemoryNeed const need = tools::memory_to_solve(scenario, Algorithm::automatic, {ranks});
    auto const& result = directions.results.emplace_back(run_with_gains(
        scenario, need, ranks, [&] { return tools::tune(scenario, Monitor(arguments, ranks).context()); }));
    directions.add(report::tune_report(scenario, result, ranks), exit_status(scenario.problem, result.tuned));
  }
  deliver(directions.report(), arguments, ranks);
  return directions.status;
}

}  // namespace tonewise::cli
