#include "io/results.hpp"

#include <fmt/format.h>

#include <iterator>

#include "balance/spectra.hpp"
#include "exec/ranks.hpp"
#include "exec/runtime.hpp"
#include "io/json.hpp"
#include "io/names.hpp"
#include "io/table.hpp"
#include "version.hpp"

namespace tonewise::io {

Node line_entry(Scenario const& scenario, std::size_t line, std::int64_t bits, double power_w) {
  return Node::of_map({{"name", Node::of_text(scenario.problem.lines[line].name)},
                       {"bits_per_symbol", count(bits)},
                       {"rate_mbps", Node::of_number(scenario.grid.mbps(bits))},
                       {"power_w", Node::of_number(power_w)},
                       {"target_bits_per_symbol", count(scenario.problem.lines[line].min_bits_per_symbol)}});
}

Node line_results(Scenario const& scenario, Solution const& solution) {
  std::vector<std::int64_t> const unmanaged = static_bits(scenario.problem);
  Node lines = Node::of_list({});
  for (std::size_t n = 0; n < solution.lines.size(); ++n) {
    LineResult const& line = solution.lines[n];
    Node& entry = lines.children.emplace_back(line_entry(scenario, n, line.bits_per_symbol, line.power_w));
    entry.put("power_price", Node::of_number(line.power_price));
    entry.put("rate_price", Node::of_number(line.rate_price));
    entry.put("static_rate_mbps", Node::of_number(scenario.grid.mbps(unmanaged[n])));
  }
  return lines;
}

char const* bound_key(Problem const& problem) {
  return problem.objective == Objective::min_power ? "lower_bound" : "upper_bound";
}

std::vector<std::int64_t> static_bits(Problem const& problem) {
  std::vector<int> const bits = balance::bits_carried(problem, balance::static_spectra(problem));
  std::vector<std::int64_t> totals(problem.lines.size());
  for (std::size_t i = 0; i < bits.size(); ++i) totals[i % totals.size()] += bits[i];
  return totals;
}

Node build_entry() {
  return Node::of_map({{"version", Node::of_text(TONEWISE_VERSION)},
                       {"backend", Node::of_text(exec::backend_name())},
                       {"kokkos", Node::of_text(exec::kokkos_version())},
                       {"threads", count(exec::thread_count())},
                       {"ranks", count(exec::ranks().size)}});
}

Node with_provenance(std::string_view key, Node const& input, Reading const& reading,
                     std::vector<std::pair<std::string_view, Node>> fields) {
  fields.emplace(fields.begin(), "format_version", count(format_version));
  Node result = Node::of_map(std::move(fields));
  result.put("build", build_entry());
  Node checksums = Node::of_list({});
  for (fs::path const& file : reading.files) {
    checksums.children.push_back(
        Node::of_map({{"file", Node::of_text(file.string())}, {"sha256", Node::of_text(sha256_of(file))}}));
  }
  result.put(key, input).put("checksums", std::move(checksums));
  return result;
}

Node result_document(Scenario const& scenario, Solution const& solution) {
  return with_provenance(
      scenario,
      {
          {"algorithm", Node::of_text(name_of(algorithms, solution.algorithm))},
          {"status", Node::of_text(name_of(statuses, solution.status))},
          {"stopped", Node::of_text(name_of(stops, solution.stop))},
          {"objective", Node::of_number(solution.objective)},
          {bound_key(scenario.problem), number_or_null(solution.bound)},
          {"gap", number_or_null(solution.gap)},
          {"target_share_bound", number_or_null(solution.target_share_bound)},
          {"lines", line_results(scenario, solution)},
          {"timing", Node::of_map({{"solve_s", Node::of_number(solution.solve_s)},
                                   {"compute_s", Node::of_number(solution.solve_s - solution.communication_s)},
                                   {"communication_s", Node::of_number(solution.communication_s)}})},
          {"search", Node::of_map({{"sweeps", count(solution.sweeps)}, {"candidates", count(solution.candidates)}})},
      });
}

std::string tones_csv(Scenario const& scenario, std::vector<int> const& bits, std::vector<double> const& power_w) {
  std::vector<std::string> names;
  for (Line const& line : scenario.problem.lines) names.push_back(csv_text(line.name));
  std::string text = "tone,frequency_hz,line,bits,power_w,psd_dbm_hz\n";
  plant::ToneGrid const& grid = scenario.grid;
  for (std::size_t i = 0; i < bits.size(); ++i) {
    std::size_t const k = i / names.size();
    fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{}\n", grid.indices[k], grid.frequencies_hz[k],
                   names[i % names.size()], bits[i], power_w[i], grid.dbm_hz(power_w[i]));
  }
  return text;
}

}  // namespace tonewise::io
