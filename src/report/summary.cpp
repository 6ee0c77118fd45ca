#include "report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "problem/names.hpp"
#include "report/results.hpp"
#include "support/duration.hpp"

namespace tonewise::report {
namespace {

std::size_t characters(std::string const& text) {
  return std::count_if(text.begin(), text.end(),
                       [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; });
}

std::string describe_conflict(input::Scenario const& scenario, Solution const& solution, double share) {
  std::vector<std::string> names;
  for (std::size_t n = 0; n < solution.lines.size(); ++n) {
    if (solution.lines[n].rate_price > 0) names.push_back(scenario.problem.lines[n].name);
  }
  double const percent = std::ceil(1e4 * share) / 100;
  std::string const cause =
      names.size() == 1
          ? fmt::format("no spectra give {} more than {:.2f} % of its target", names[0], percent)
          : fmt::format("the targets of {} conflict.\nNo spectra give each of them more than {:.2f} % of its target",
                        fmt::join(names, ", "), percent);
  return fmt::format("Infeasible: {}. The table shows the closest answer found.", cause);
}

}  // namespace

std::string aligned(Rows const& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (auto const& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], characters(row[i]));
  }
  std::string text;
  for (auto const& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      std::string const padding(widths[i] - characters(row[i]), ' ');
      line += i == 0 ? row[i] + padding : "  " + (i + 1 < row.size() ? padding + row[i] : row[i]);
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string describe_percent(double share) {
  return std::abs(share) < 1e-5 && share != 0 ? "under 0.001 %" : fmt::format("{:.3g} %", 100 * share);
}

std::string describe_dbm(double watts) { return watts > 0 ? fmt::format("{:.2f}", plant::dbm_of_watts(watts)) : "off"; }

std::string describe_objective(Problem const& problem, double value) {
  if (problem.objective == Objective::min_power) return fmt::format("{:.6g} mW", 1e3 * value);
  bool const weighted = std::any_of(problem.lines.begin(), problem.lines.end(),
                                    [](Line const& line) { return line.weight != 0 && line.weight != 1; });
  return fmt::format("{:.7g} {}bits per symbol", value, weighted ? "weighted " : "");
}

Rows line_rows(input::Scenario const& scenario, Solution const& solution) {
  std::vector<Line> const& lines = scenario.problem.lines;
  std::vector<std::int64_t> const unmanaged = static_bits(scenario.problem);
  bool const targets =
      std::any_of(lines.begin(), lines.end(), [](Line const& line) { return line.min_bits_per_symbol > 0; });
  auto const rate = [&](std::int64_t bits) { return fmt::format("{:.3f}", scenario.grid.mbps(bits)); };
  Rows rows{{"line", "Mbit/s", "target", "static", "dBm", ""}};
  LineResult total;
  std::int64_t static_total = 0;
  for (std::size_t n = 0; n < lines.size(); ++n) {
    LineResult const& line = solution.lines[n];
    std::int64_t const target = lines[n].min_bits_per_symbol;
    char const* const remark = line.bits_per_symbol < target
                                   ? "misses its target"
                                   : (line.bits_per_symbol < unmanaged[n] ? "loses against static" : "");
    rows.push_back({lines[n].name, rate(line.bits_per_symbol), target > 0 ? rate(target) : "-", rate(unmanaged[n]),
                    describe_dbm(line.power_w), remark});
    total.bits_per_symbol += line.bits_per_symbol;
    total.power_w += line.power_w;
    static_total += unmanaged[n];
  }
  rows.push_back({"total", rate(total.bits_per_symbol), "", rate(static_total), describe_dbm(total.power_w), ""});
  for (std::size_t i = 0; i < rows.size() && !targets; ++i) rows[i].erase(rows[i].begin() + 2);
  return rows;
}

std::vector<std::string> verdict(input::Scenario const& scenario, Solution const& solution) {
  Problem const& problem = scenario.problem;
  std::vector<std::string> sentences;
  std::string const found = fmt::format(
      "{} {} by {} in {}", name_of(objective_names, problem.objective), describe_objective(problem, solution.objective),
      name_of(algorithm_names, solution.algorithm), describe_duration(solution.solve_s));
  if (solution.target_share_bound) {
    sentences.push_back(describe_conflict(scenario, solution, *solution.target_share_bound));
  } else if (solution.status == Status::not_found) {
    sentences.emplace_back("Not found: the rate targets are missed, but not proved impossible.");
  } else {
    sentences.push_back(fmt::format("{}: {}.", solution.status == Status::certified ? "Certified" : "Feasible", found));
    if (solution.bound && solution.gap) {
      sentences.push_back(fmt::format("Proved {} bound {}: the gap is {}{}.",
                                      problem.objective == Objective::min_power ? "lower" : "upper",
                                      describe_objective(problem, *solution.bound), describe_percent(*solution.gap),
                                      solution.status == Status::certified
                                          ? ""
                                          : ", over the tolerance of " + describe_percent(scenario.options.tolerance)));
    } else {
      sentences.emplace_back("No bound was proved.");
    }
  }
  if (solution.stop == Stop::time_limit) sentences.emplace_back("It stopped at the time limit (solver.time_limit_s).");
  if (solution.stop == Stop::cancelled) sentences.emplace_back("It was interrupted.");
  if (solution.stop == Stop::iteration_limit) sentences.emplace_back("It did not converge within its iterations.");
  return sentences;
}

}  // namespace tonewise::report
