#include "report/evaluate.hpp"
#include "cli/monitor.hpp"
#include "cli/output.hpp"
#include "cli/prepare.hpp"
#include "input/spectra_file.hpp"

namespace tonewise::cli {

ExitStatus evaluate_command(Arguments const& arguments, device::Ranks const& ranks) {
  if (arguments.psd.empty() && arguments.bits.empty()) {
    throw InputError("evaluate needs --psd FILE, --bits FILE or both");
  }
  input::Scenario scenario = load_outline(arguments, ranks);
  tools::EvaluateRequest request;
  if (!arguments.bits.empty()) request.bits = input::read_bits(arguments.bits, scenario);
  if (!arguments.psd.empty()) request.spectra = input::read_spectra(arguments.psd, scenario);
  for (std::string const& file : {arguments.psd, arguments.bits}) {
    if (!file.empty()) scenario.reading.files.emplace_back(file);
  }
  if (!arguments.output.empty()) input::check_output(scenario.reading, fs::path(arguments.output) / "tones.csv");
  start_kokkos(arguments, ranks);

  tools::MemoryNeed const need = tools::memory_to_evaluate(scenario, request, {ranks});
  Evaluation const evaluation = run_with_gains(
      scenario, need, ranks, [&] { return tools::evaluate(scenario, request, Monitor(arguments, ranks).context()); });
  deliver(report::evaluate_report(scenario, evaluation, ranks), arguments, ranks);
  return tools::breaks(evaluation, Violation::Kind::target) ? targets_not_met : answered;
}

}  // namespace tonewise::cli
