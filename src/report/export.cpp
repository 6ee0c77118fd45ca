#include "report/export.hpp"

#include <fmt/format.h>

#include "report/json/binder_results.hpp"
#include "report/tables.hpp"

namespace tonewise::report {
namespace {

/// Sets the rates that the breakpoints give beside the optimum's and those of static spectra.
Rows export_rows(input::Scenario const& scenario, tools::ExportResult const& result) {
  auto const rate = [&](std::int64_t bits) { return fmt::format("{:.3f}", scenario.grid.mbps(bits)); };
  Rows rows{{"line", "Mbit/s", "optimum", "static", "dBm", ""}};
  std::int64_t given_total = 0;
  std::int64_t optimum_total = 0;
  std::int64_t flat_total = 0;
  for (std::size_t n = 0; n < scenario.problem.lines.size(); ++n) {
    Line const& line = scenario.problem.lines[n];
    std::int64_t const given = result.given.lines[n].bits_per_symbol;
    std::int64_t const optimum = result.optimum.lines[n].bits_per_symbol;
    std::int64_t const flat = result.flat.lines[n].bits_per_symbol;
    rows.push_back({line.name, rate(given), rate(optimum), rate(flat), describe_dbm(result.given.lines[n].power_w),
                    given < line.min_bits_per_symbol ? "misses its target" : ""});
    given_total += given;
    optimum_total += optimum;
    flat_total += flat;
  }
  rows.push_back({"total", rate(given_total), rate(optimum_total), rate(flat_total), "", ""});
  return rows;
}

std::string describe_loss(Problem const& problem, tools::ExportResult const& result) {
  if (result.misses_targets) {
    return result.optimum.status == Status::infeasible ? "The rate targets are proved impossible."
                                                       : "No breakpoints were found that meet every rate target.";
  }
  return fmt::format("The breakpoints give {}: a loss of {} against the {} answer.",
                     describe_objective(problem, result.given.objective), describe_percent(result.loss),
                     result.optimum.status == Status::certified ? "certified" : "per-tone");
}

}  // namespace

Report export_report(input::Scenario const& scenario, tools::ExportResult const& result, device::Ranks const& ranks) {
  return {fmt::format("{}\n{}\n", aligned(export_rows(scenario, result)), describe_loss(scenario.problem, result)),
          [&] { return result_json(scenario, result, ranks); },
          {{"breakpoints.csv", [&] { return result.breakpoints.csv(scenario.grid); }},
           {"breakpoints.yaml", [&] { return formats::to_yaml(result.breakpoints.document()); }}}};
}

}  // namespace tonewise::report
