#include "report/evaluate.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"
#include "input/scenario/directions.hpp"
#include "input/spectra_file.hpp"
#include "report/cabinet/draws.hpp"

namespace tonewise::cli {

namespace {

ExitStatus evaluate_study(Arguments const& arguments, device::Ranks const& ranks) {
  if (arguments.psd.empty() || !arguments.bits.empty())
    throw InputError(arguments.input + ": a study's draws each carry bits of their own, so give --psd alone");
  input::Study const study = prepare_study(arguments, ranks);
  tools::DrawsResult const result = tools::evaluate_draws(study, arguments.psd, Monitor(arguments, ranks).context());
  deliver(report::draws_report(study, result, ranks), arguments, ranks);
  return interrupt_requested() ? interrupted : answered;
}

tools::EvaluateRequest read_request(Arguments const& arguments, bool both_directions, input::Scenario& scenario,
                                    device::Ranks const& ranks) {
  auto const locate = [&](std::string const& given) {
    fs::path const path = input::spectra_in(given, scenario.direction);
    if (both_directions && path.parent_path().filename() != input::name_of(scenario.direction)) {
      throw InputError(given +
                       ": the scenario has both directions. Give the folder that solve or export wrote, or choose one "
                       "direction, as with --set direction=up");
    }
    return scenario.reading.files.emplace_back(path);
  };
  if (arguments.psd.empty() && arguments.bits.empty() && !tools::has_modem_bits(scenario))
    throw InputError("evaluate needs --psd FILE, --bits FILE or both, or a line whose dump has the modem's bits");
  tools::EvaluateRequest request;
  auto const known = static_cast<std::ptrdiff_t>(scenario.reading.warnings.size());
  if (!arguments.psd.empty()) request.spectra = input::read_spectra(locate(arguments.psd), scenario);
  if (!arguments.bits.empty()) request.bits = input::read_bits(locate(arguments.bits), scenario);
  print_warnings({scenario.reading.warnings.begin() + known, scenario.reading.warnings.end()}, ranks);
  if (!arguments.output.empty()) {
    fs::path const folder =
        both_directions ? fs::path(arguments.output) / input::name_of(scenario.direction) : fs::path(arguments.output);
    input::check_output(scenario.reading, folder / "tones.csv");
  }
  return request;
}

}  // namespace

ExitStatus evaluate_command(Arguments const& arguments, device::Ranks const& ranks) {
  if (input::is_study(arguments.input)) return evaluate_study(arguments, ranks);
  Directions<Evaluation> directions(load_outlines(arguments, ranks));
  std::vector<tools::EvaluateRequest> requests;
  for (input::Scenario& scenario : directions.scenarios)
    requests.push_back(read_request(arguments, directions.scenarios.size() > 1, scenario, ranks));
  start_kokkos(arguments, ranks);

  for (std::size_t d = 0; d < requests.size(); ++d) {
    input::Scenario& scenario = directions.scenarios[d];
    tools::MemoryNeed const need = tools::memory_to_evaluate(scenario, requests[d], {ranks});
    auto const& evaluation = directions.results.emplace_back(run_with_gains(scenario, need, ranks, [&] {
      return tools::evaluate(scenario, requests[d], Monitor(arguments, ranks).context());
    }));
    directions.add(report::evaluate_report(scenario, evaluation, tools::predicted_bits(scenario, requests[d]), ranks),
                   exit_status(scenario.problem, evaluation));
  }
  deliver(directions.report(), arguments, ranks);
  return directions.status;
}

}  // namespace tonewise::cli
