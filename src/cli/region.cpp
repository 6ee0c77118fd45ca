#include <fmt/format.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "device/ranks.hpp"
#include "problem/names.hpp"
#include "report/report.hpp"
#include "support/words.hpp"

namespace tonewise::cli {
namespace {

/// The groups, and the lines that are in none.
std::vector<std::string> parties(std::vector<input::LineLayout> const& lines) {
  std::vector<std::string> names;
  for (auto const& line : lines) {
    std::string const& name = line.group.empty() ? line.name : line.group;
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  return names;
}

std::vector<int> members(std::vector<input::LineLayout> const& lines, std::string const& name, char const* option) {
  std::vector<int> found;
  std::vector<std::string_view> known;
  for (std::size_t n = 0; n < lines.size(); ++n) {
    if (lines[n].name == name || lines[n].group == name) found.push_back(static_cast<int>(n));
    known.push_back(lines[n].name);
    if (!lines[n].group.empty() && std::count(known.begin(), known.end(), lines[n].group) == 0)
      known.push_back(lines[n].group);
  }
  if (found.empty())
    throw InputError(fmt::format("{}: there is no line or group {}: {}", option, shown(name), suggestion(name, known)));
  return found;
}

}  // namespace

ExitStatus region_command(Arguments const& arguments) {
  input::Scenario const scenario = prepare_run(arguments);
  std::vector<input::LineLayout> const lines = scenario.own_lines();
  std::vector<std::string> const names = parties(lines);
  bool const unnamed = arguments.x.empty() && arguments.y.empty() && names.size() == 2;
  if (!unnamed && (arguments.x.empty() || arguments.y.empty())) {
    throw InputError(fmt::format("region needs --x and --y, each a line or a group, such as {}", shown(names.front())));
  }
  report::Regions regions{scenario, unnamed ? names[0] : arguments.x, unnamed ? names[1] : arguments.y};
  std::vector<int> const x = members(lines, regions.x, "--x");
  std::vector<int> const y = members(lines, regions.y, "--y");
  int silent = 0;
  for (int n = 0; n < static_cast<int>(lines.size()); ++n) {
    auto const sides = std::count(x.begin(), x.end(), n) + std::count(y.begin(), y.end(), n);
    if (sides > 1) throw InputError(fmt::format("--x and --y both hold the line {}", shown(lines[n].name)));
    silent += sides == 0 && scenario.problem.lines[n].min_bits_per_symbol == 0 ? 1 : 0;
  }
  if (silent > 0)
    warn(fmt::format("lines on neither axis are silent unless they have a min_rate_mbps: {} here", silent));

  ProgressDisplay display(arguments.quiet);
  for (Algorithm const algorithm :
       chosen_algorithms(arguments, {exact_if_quick(scenario), Algorithm::iwf, Algorithm::static_spectra})) {
    if (device::ranks().any(interrupt_requested())) break;
    Options options = display.attach(scenario.options, fmt::format("{}: ", name_of(algorithm_names, algorithm)));
    options.algorithm = algorithm;
    auto const& region =
        regions.regions.emplace_back(balance::rate_region(scenario.problem, x, y, arguments.points, options));
    regions.bounds.insert(regions.bounds.end(), region.bounds.begin(), region.bounds.end());
  }
  display.clear();
  deliver(arguments, {fmt::format("{}\n{}\n", report::aligned(regions.rows()), regions.conclusion()),
                      [&] { return regions.document(); },
                      {{"region.csv", [&] { return regions.points_csv(); }},
                       {"bound.csv", [&] { return regions.bound_csv(); }},
                       {"report.html", [&] { return report_html(regions); }}}});
  if (interrupt_requested()) return interrupted;
  bool const any = std::any_of(regions.regions.begin(), regions.regions.end(),
                               [](auto const& region) { return !region.points.empty(); });
  return any ? answered : targets_not_met;
}

}  // namespace tonewise::cli
