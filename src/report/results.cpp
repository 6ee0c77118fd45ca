#include "report/results.hpp"

#include <fmt/format.h>

#include <iterator>

#include "device/ranks.hpp"
#include "device/runtime.hpp"
#include "formats/checksum.hpp"
#include "formats/text/table.hpp"
#include "problem/names.hpp"
#include "problem/spectra.hpp"
#include "report/json.hpp"
#include "version.hpp"

namespace tonewise::report {

formats::Node line_entry(input::Scenario const& scenario, std::size_t line, std::int64_t bits, double power_w) {
  return formats::Node::of_map({{"name", formats::Node::of_text(scenario.problem.lines[line].name)},
                                {"bits_per_symbol", count(bits)},
                                {"rate_mbps", formats::Node::of_number(scenario.grid.mbps(bits))},
                                {"power_w", formats::Node::of_number(power_w)},
                                {"target_bits_per_symbol", count(scenario.problem.lines[line].min_bits_per_symbol)}});
}

formats::Node line_results(input::Scenario const& scenario, Solution const& solution) {
  std::vector<std::int64_t> const unmanaged = static_bits(scenario.problem);
  formats::Node lines = formats::Node::of_list({});
  for (std::size_t n = 0; n < solution.lines.size(); ++n) {
    LineResult const& line = solution.lines[n];
    formats::Node& entry = lines.children.emplace_back(line_entry(scenario, n, line.bits_per_symbol, line.power_w));
    entry.put("power_price", formats::Node::of_number(line.power_price));
    entry.put("rate_price", formats::Node::of_number(line.rate_price));
    entry.put("static_rate_mbps", formats::Node::of_number(scenario.grid.mbps(unmanaged[n])));
  }
  return lines;
}

char const* bound_key(Problem const& problem) {
  return problem.objective == Objective::min_power ? "lower_bound" : "upper_bound";
}

std::vector<std::int64_t> static_bits(Problem const& problem) {
  std::vector<int> const bits = bits_carried(problem, static_spectra(problem));
  std::vector<std::int64_t> totals(problem.lines.size());
  for (std::size_t i = 0; i < bits.size(); ++i) totals[i % totals.size()] += bits[i];
  return totals;
}

formats::Node build_entry() {
  return formats::Node::of_map({{"version", formats::Node::of_text(TONEWISE_VERSION)},
                                {"backend", formats::Node::of_text(device::backend_name())},
                                {"kokkos", formats::Node::of_text(device::kokkos_version())},
                                {"threads", count(device::thread_count())},
                                {"ranks", count(device::ranks().size)}});
}

formats::Node with_provenance(std::string_view key, formats::Node const& input, input::Reading const& reading,
                              std::vector<std::pair<std::string_view, formats::Node>> fields) {
  fields.emplace(fields.begin(), "format_version", count(format_version));
  formats::Node result = formats::Node::of_map(std::move(fields));
  result.put("build", build_entry());
  formats::Node checksums = formats::Node::of_list({});
  for (fs::path const& file : reading.files) {
    checksums.children.push_back(formats::Node::of_map({{"file", formats::Node::of_text(file.string())},
                                                        {"sha256", formats::Node::of_text(formats::sha256_of(file))}}));
  }
  result.put(key, input).put("checksums", std::move(checksums));
  return result;
}

formats::Node result_document(input::Scenario const& scenario, Solution const& solution) {
  return with_provenance(
      scenario,
      {
          {"algorithm", formats::Node::of_text(name_of(algorithm_names, solution.algorithm))},
          {"status", formats::Node::of_text(name_of(status_names, solution.status))},
          {"stopped", formats::Node::of_text(name_of(stop_names, solution.stop))},
          {"objective", formats::Node::of_number(solution.objective)},
          {bound_key(scenario.problem), number_or_null(solution.bound)},
          {"gap", number_or_null(solution.gap)},
          {"target_share_bound", number_or_null(solution.target_share_bound)},
          {"lines", line_results(scenario, solution)},
          {"timing",
           formats::Node::of_map({{"solve_s", formats::Node::of_number(solution.solve_s)},
                                  {"compute_s", formats::Node::of_number(solution.solve_s - solution.communication_s)},
                                  {"communication_s", formats::Node::of_number(solution.communication_s)}})},
          {"search",
           formats::Node::of_map({{"sweeps", count(solution.sweeps)}, {"candidates", count(solution.candidates)}})},
      });
}

std::string tones_csv(input::Scenario const& scenario, std::vector<int> const& bits,
                      std::vector<double> const& power_w) {
  std::vector<std::string> names;
  for (Line const& line : scenario.problem.lines) names.push_back(formats::csv_text(line.name));
  std::string text = "tone,frequency_hz,line,bits,power_w,psd_dbm_hz\n";
  plant::ToneGrid const& grid = scenario.grid;
  for (std::size_t i = 0; i < bits.size(); ++i) {
    std::size_t const k = i / names.size();
    fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{}\n", grid.indices[k], grid.frequencies_hz[k],
                   names[i % names.size()], bits[i], power_w[i], grid.dbm_hz(power_w[i]));
  }
  return text;
}

}  // namespace tonewise::report
