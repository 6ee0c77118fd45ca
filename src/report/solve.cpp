#include "report/solve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "problem/names.hpp"
#include "report/drawing/binder_page.hpp"
#include "report/json/binder_results.hpp"
#include "report/tones_csv.hpp"
#include "support/duration.hpp"

namespace tonewise::report {
namespace {

constexpr int proof_chart_width_px = 720;
constexpr int proof_chart_height_px = 260;

constexpr char const* vectoring_legend =
    "Rates in Mbit/s. Unvectored and vectored are with static spectra, and alone is with the cable to itself.\n"
    "Lost to outsiders is what vectored would gain if the lines outside the group were silent.";

/// Sets each line's rate and power beside its rate with static spectra.
Rows line_rows(input::Scenario const& scenario, tools::SolveResult const& result) {
  std::vector<Line> const& lines = scenario.problem.lines;
  std::vector<std::int64_t> const& unmanaged = result.static_bits;
  bool const targets =
      std::any_of(lines.begin(), lines.end(), [](Line const& line) { return line.min_bits_per_symbol > 0; });
  auto const rate = [&](std::int64_t bits) { return fmt::format("{:.3f}", scenario.grid.mbps(bits)); };
  Rows rows{{"line", "Mbit/s", "target", "static", "dBm", ""}};
  LineResult total;
  std::int64_t static_total = 0;
  for (std::size_t n = 0; n < lines.size(); ++n) {
    LineResult const& line = result.solution.lines[n];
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
  if (!targets) {
    constexpr int target_column = 2;
    for (auto& row : rows) row.erase(row.begin() + target_column);
  }
  return rows;
}

/// Answers a planner: what vectoring gives each line, and what the lines outside its group take.
Rows vectoring_rows(input::Scenario const& scenario, tools::SolveResult const& result) {
  auto const rate = [&](std::int64_t bits) { return fmt::format("{:.3f}", scenario.grid.mbps(bits)); };
  Rows rows{{"line", "unvectored", "vectored", "balanced", "alone", "lost to outsiders", "group"}};
  for (std::size_t n = 0; n < result.vectoring.size(); ++n) {
    tools::VectoringGain const& line = result.vectoring[n];
    rows.push_back({scenario.problem.lines[n].name, rate(line.unvectored), rate(result.static_bits[n]),
                    rate(result.solution.lines[n].bits_per_symbol), rate(line.alone),
                    line.lost_to_outsiders ? rate(*line.lost_to_outsiders) : "-", line.group.value_or("")});
  }
  return rows;
}

std::string describe_conflict(input::Scenario const& scenario, Solution const& solution, double share) {
  std::vector<std::string> names;
  for (std::size_t n = 0; n < solution.lines.size(); ++n) {
    if (solution.lines[n].rate_price > 0) names.push_back(scenario.problem.lines[n].name);
  }
  // The share is an upper bound, so it is rounded up.
  double const percent = std::ceil(1e4 * share) / 100;
  std::string const cause =
      names.size() == 1
          ? fmt::format("no spectra give {} more than {:.2f} % of its target", names[0], percent)
          : fmt::format("the targets of {} conflict.\nNo spectra give each of them more than {:.2f} % of its target",
                        fmt::join(names, ", "), percent);
  return fmt::format("Infeasible: {}. The table shows the closest answer found.", cause);
}

/// Says what has been proved, and why the run stopped if it was cut short, in a sentence each.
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
                                      describe_objective(problem, solution.rounded_bound.value_or(*solution.bound)),
                                      describe_percent(*solution.gap),
                                      solution.status == Status::certified
                                          ? ""
                                          : ", over the tolerance of " + describe_percent(scenario.options.tolerance)));
    } else {
      sentences.emplace_back("No bound was proved.");
    }
  }
  if (scenario.zero_forcing && (solution.bound || solution.target_share_bound)) {
    sentences.push_back(fmt::format("The proof is for this zero-forcing {}: another kind might do better.",
                                    scenario.precoded() ? "precoder" : "canceller"));
  }
  if (solution.stop == Stop::time_limit) sentences.emplace_back("It stopped at the time limit (solver.time_limit_s).");
  if (solution.stop == Stop::cancelled) sentences.emplace_back("It was interrupted.");
  if (solution.stop == Stop::iteration_limit) sentences.emplace_back("It did not converge within its iterations.");
  return sentences;
}

std::string proof_figure(Problem const& problem, Solution const& solution, std::vector<tools::Milestone> history) {
  history.push_back({solution.solve_s, solution.objective, solution.bound});
  bool const quick = solution.solve_s < 1;
  Series answers{"best answer", {}, 0, Series::Shape::steps};
  Series bounds{"proved bound", {}, limit_style, Series::Shape::steps};
  for (tools::Milestone const& moment : history) {
    double const time = moment.elapsed_s * (quick ? 1e3 : 1);
    if (moment.objective) answers.points.emplace_back(time, *moment.objective);
    if (moment.bound) bounds.points.emplace_back(time, *moment.bound);
  }
  return to_svg(Chart{"The bound closing on the answer",
                      quick ? "time (ms)" : "time (s)",
                      objective_unit(problem),
                      {answers, bounds},
                      {0},
                      {},
                      proof_chart_width_px,
                      proof_chart_height_px});
}

std::string solve_html(input::Scenario const& scenario, tools::SolveResult const& result) {
  Solution const& solution = result.solution;
  Page page = begin_page(scenario, "balanced spectra");
  page.paragraph(fmt::format("{}", fmt::join(verdict(scenario, solution), " ")));
  add_binder(page, scenario, solution, result.static_bits);
  if (solution.gap) page.figures({proof_figure(scenario.problem, solution, result.history)});
  page.heading("Rates and powers");
  page.table(line_rows(scenario, result));
  if (!result.vectoring.empty()) {
    page.heading("What vectoring gives");
    page.paragraph(vectoring_legend);
    page.table(vectoring_rows(scenario, result));
  }
  add_lines(page, scenario, solution);
  return end_page(page, scenario);
}

void stage_proof(tools::SolveResult const& result, StagedFiles& files, fs::path const& folder) {
  fs::path const path = folder / certificate::proof_file_name;
  if (result.has_proof()) {
    files.write(path, certificate::proof_file(result.evidence));
  } else {
    files.remove(path);
  }
}

}  // namespace

Report solve_report(input::Scenario const& scenario, tools::SolveResult const& result, device::Ranks const& ranks) {
  Solution const& solution = result.solution;
  std::string tables = aligned(line_rows(scenario, result));
  if (!result.vectoring.empty())
    tables += fmt::format("\n{}\n{}", vectoring_legend, aligned(vectoring_rows(scenario, result)));
  return {fmt::format("{}\n{}\n", tables, fmt::join(verdict(scenario, solution), "\n")),
          [&] { return result_json(scenario, result, ranks); },
          {{"tones.csv", [&] { return tones_csv(scenario, solution.bits, solution.power_w, solution.symbol_power_w); }},
           {"report.html", [&] { return solve_html(scenario, result); }}},
          [&](StagedFiles& files, fs::path const& folder) { stage_proof(result, files, folder); }};
}

}  // namespace tonewise::report
