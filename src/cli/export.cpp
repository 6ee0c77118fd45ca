#include <fmt/format.h>

#include <algorithm>

#include "balance/breakpoints/profile_search.hpp"
#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "input/spectra_file.hpp"
#include "problem/spectra.hpp"
#include "report/json.hpp"
#include "report/results.hpp"
#include "report/summary.hpp"

namespace tonewise::cli {
namespace {

std::string const& profile_name(input::LineLayout const& line, bool per_group) {
  return per_group && !line.group.empty() ? line.group : line.name;
}

input::BreakpointFile choose_breakpoints(Arguments const& arguments, input::Scenario const& scenario,
                                         Solution const& optimum, Options const& options) {
  std::vector<input::LineLayout> const lines = scenario.own_lines();
  std::vector<balance::PsdProfile> sharing;
  auto const name_for = [&](balance::PsdProfile const& profile) {
    return profile_name(lines[profile.lines[0]], arguments.per_group);
  };
  for (int n = 0; n < static_cast<int>(lines.size()); ++n) {
    auto const same = std::find_if(sharing.begin(), sharing.end(),
                                   [&](auto const& other) { return name_for(other) == name_for({{n}}); });
    (same == sharing.end() ? sharing.emplace_back() : *same).lines.push_back(n);
  }
  int const most =
      arguments.breakpoints > 0 ? arguments.breakpoints : (scenario.direction == plant::Direction::down ? 32 : 16);
  ProfileGrid const grid{scenario.grid.frequencies_hz, scenario.grid.watts(0)};
  input::BreakpointFile file;
  for (auto const& profile : optimise_profiles(scenario.problem, optimum, grid, sharing, most, options)) {
    plant::Breakpoints breakpoints;
    for (auto const& [position, level] : profile.knots)
      breakpoints.points.emplace_back(grid.frequencies_hz[position], level * level_step_db);
    file.add(name_for(profile), breakpoints);
  }
  return file;
}

bool breaks(Evaluation const& evaluation, Violation::Kind kind) {
  return std::any_of(evaluation.violations.begin(), evaluation.violations.end(),
                     [&](Violation const& v) { return v.kind == kind; });
}

/// The rates of the breakpoints, beside the optimum's and those of static spectra.
struct Exported {
  input::Scenario const& scenario;
  Solution const& optimum;
  Evaluation given;
  Evaluation flat;

  double loss() const {
    double const larger = std::max(given.objective, optimum.objective);
    double const sign = scenario.problem.objective == Objective::min_power ? -1 : 1;
    return larger > 0 ? sign * (optimum.objective - given.objective) / larger : 0;
  }

  std::string text() const {
    report::Rows rows{{"line", "Mbit/s", "optimum", "static", "dBm", ""}};
    std::vector<std::int64_t> totals(3);
    auto const add_row = [&](std::string const& name, std::vector<std::int64_t> const& bits, std::string const& dbm,
                             char const* remark) {
      auto const rate = [&](std::size_t i) { return fmt::format("{:.3f}", scenario.grid.mbps(bits[i])); };
      rows.push_back({name, rate(0), rate(1), rate(2), dbm, remark});
    };
    for (std::size_t n = 0; n < given.lines.size(); ++n) {
      std::vector const bits{given.lines[n].bits_per_symbol, optimum.lines[n].bits_per_symbol,
                             flat.lines[n].bits_per_symbol};
      Line const& line = scenario.problem.lines[n];
      add_row(line.name, bits, report::describe_dbm(given.lines[n].power_w),
              bits[0] < line.min_bits_per_symbol ? "misses its target" : "");
      std::transform(bits.begin(), bits.end(), totals.begin(), totals.begin(), std::plus<>());
    }
    add_row("total", totals, "", "");
    if (breaks(given, Violation::Kind::target)) {
      return fmt::format("{}\n{}\n", report::aligned(rows),
                         optimum.status == Status::infeasible
                             ? "The rate targets are proved impossible."
                             : "No breakpoints were found that meet every rate target.");
    }
    return fmt::format("{}\nThe breakpoints give {}: a loss of {} against the {} answer.\n", report::aligned(rows),
                       report::describe_objective(scenario.problem, given.objective), report::describe_percent(loss()),
                       optimum.status == Status::certified ? "certified" : "per-tone");
  }

  formats::Node document(input::BreakpointFile const& file) const {
    using formats::Node;
    Node lines = Node::of_list({});
    for (std::size_t n = 0; n < given.lines.size(); ++n) {
      Node& entry = lines.children.emplace_back(
          report::line_entry(scenario, n, given.lines[n].bits_per_symbol, given.lines[n].power_w));
      entry.put("optimum_rate_mbps", Node::of_number(scenario.grid.mbps(optimum.lines[n].bits_per_symbol)));
      entry.put("static_rate_mbps", Node::of_number(scenario.grid.mbps(flat.lines[n].bits_per_symbol)));
    }
    char const* const missed = optimum.status == Status::infeasible ? "infeasible" : "not-found";
    return report::with_provenance(
        scenario, {{"status", Node::of_text(breaks(given, Violation::Kind::target) ? missed : "feasible")},
                   {"objective", Node::of_number(given.objective)},
                   {"optimum_objective", Node::of_number(optimum.objective)},
                   {"static_objective", Node::of_number(flat.objective)},
                   {report::bound_key(scenario.problem), report::number_or_null(optimum.bound)},
                   {"loss", Node::of_number(loss())},
                   {"lines", lines},
                   {"breakpoints", *file.document().find("lines")}});
  }
};

}  // namespace

ExitStatus export_command(Arguments const& arguments) {
  input::Scenario const scenario = prepare_run(arguments);
  Problem const& problem = scenario.problem;
  ProgressDisplay display(arguments.quiet);
  Options const options = display.attach(scenario.options);
  Solution const optimum = solve(problem, options);
  input::BreakpointFile const file = choose_breakpoints(arguments, scenario, optimum, options);
  display.clear();

  // From the breakpoints as they will be read back, and not from the search's own sums.
  Exported const result{scenario, optimum, evaluate(problem, input::powers_of(file, scenario)),
                        evaluate(problem, static_spectra(problem))};
  if (breaks(result.given, Violation::Kind::mask) || breaks(result.given, Violation::Kind::budget)) {
    throw InputError(
        fmt::format("{}: power_dbm is too low for breakpoints: even their lowest level, -95 dBm/Hz, is over a budget",
                    arguments.input));
  }
  bool const missed = breaks(result.given, Violation::Kind::target);
  if (problem.objective != Objective::min_power && result.given.objective < result.flat.objective &&
      !breaks(result.flat, Violation::Kind::target)) {
    warn(
        "static spectra do better than any breakpoints that were found, which must keep to half decibels under the "
        "mask: leave this binder as it is");
  }
  deliver(arguments, {result.text(),
                      [&] { return result.document(file); },
                      {{"breakpoints.csv", [&] { return file.csv(scenario.grid); }},
                       {"breakpoints.yaml", [&] { return formats::to_yaml(file.document()); }}}});
  return interrupt_requested() ? interrupted : (missed ? targets_not_met : answered);
}

}  // namespace tonewise::cli
