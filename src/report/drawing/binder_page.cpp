#include "report/drawing/binder_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "problem/names.hpp"
#include "version.hpp"

namespace tonewise::report {
namespace {

constexpr int most_points = 300;
constexpr double least_drawn_ratio = 1e-25;
constexpr int line_chart_width_px = 365;
constexpr int line_chart_height_px = 190;

/// Plots `value(tone)` against MHz, broken between bands. Where there are more tones than pixels, a point is the mean
/// of a few.
template <class Value>
std::vector<std::pair<double, double>> over_tones(plant::ToneGrid const& grid, Value const& value) {
  std::vector<std::pair<double, double>> points;
  int const bin = (grid.size() + most_points - 1) / most_points;
  auto const band_ends = [&](int k) { return k + 1 == grid.size() || grid.indices[k + 1] > grid.indices[k] + 2 * bin; };
  double sum = 0;
  for (int k = 0, first = 0; k < grid.size(); ++k) {
    sum += value(k);
    if (k - first + 1 < bin && !band_ends(k)) continue;
    points.emplace_back(grid.frequencies_hz[first] / 1e6, sum / (k - first + 1));
    if (band_ends(k))
      points.insert(points.end(),
                    {{(grid.frequencies_hz[k] + grid.spacing_hz) / 1e6, points.back().second}, {NAN, NAN}});
    sum = 0;
    first = k + 1;
  }
  return points;
}

template <class Value>
std::vector<std::pair<double, double>> decibels_over_tones(plant::ToneGrid const& grid, Value const& value) {
  auto points = over_tones(grid, value);
  for (auto& point : points) point.second = point.second > least_drawn_ratio ? plant::db_of_ratio(point.second) : NAN;
  return points;
}

/// Gives the charts in each column the same axes, so that lines can be compared by eye.
void share_axes(std::vector<std::vector<Chart>>& rows) {
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (auto const& row : rows) {
      for (Series const& series : row[column].series) {
        for (auto const& [x, y] : series.points) {
          low = std::isfinite(y) ? std::min(low, y) : low;
          high = std::isfinite(y) ? std::max(high, y) : high;
        }
      }
    }
    for (auto& row : rows) row[column].y_includes.insert(row[column].y_includes.end(), {low, high});
  }
}

std::vector<Chart> line_charts(input::Scenario const& scenario, Solution const& solution, std::size_t n) {
  Problem const& problem = scenario.problem;
  plant::ToneGrid const& grid = scenario.grid;
  std::size_t const lines = problem.lines.size();
  auto const density = [&](std::vector<double> const& watts) {
    return decibels_over_tones(grid, [&](int k) { return 1e3 * watts[k * lines + n] / grid.spacing_hz; });
  };
  auto const direct = [&](int k) { return problem.gains[(k * lines + n) * lines + n]; };
  auto const crosstalk = [&](int k) {
    double sum = 0;
    for (std::size_t m = 0; m < lines; ++m) sum += m == n ? 0 : problem.gains[(k * lines + n) * lines + m];
    return sum;
  };
  auto const chart = [&](char const* what, char const* unit, std::vector<Series> series,
                         std::vector<double> y_includes) {
    return Chart{fmt::format("{}: {}", problem.lines[n].name, what),
                 "frequency (MHz)",
                 unit,
                 std::move(series),
                 {},
                 std::move(y_includes),
                 line_chart_width_px,
                 line_chart_height_px};
  };
  std::vector<Series> psd{{"sent", density(solution.power_w)}};
  if (std::isfinite(problem.mask_w[n])) psd.push_back({"mask", density(problem.mask_w), limit_style});
  return {chart("PSD", "dBm/Hz", psd, {}),
          chart("bits", "bits per tone",
                {{"", over_tones(grid, [&](int k) { return solution.bits[k * lines + n]; }), 0, Series::Shape::area}},
                {0, 4}),
          chart("gains", "dB",
                {{"direct", decibels_over_tones(grid, direct)},
                 {scenario.zero_forcing ? "crosstalk after vectoring" : "crosstalk from all others",
                  decibels_over_tones(grid, crosstalk), 1}},
                {})};
}

}  // namespace

Page begin_page(input::Scenario const& scenario, char const* what) {
  return Page(fmt::format("{}: {}", scenario.reading.files.front().filename().string(), what));
}

std::string end_page(Page& page, input::Scenario const& scenario) {
  page.listing(fmt::format("The scenario in full, as tonewise {} read it", TONEWISE_VERSION),
               formats::to_yaml(scenario.document));
  return page.html();
}

std::vector<std::string> layout_figure(input::Scenario const& scenario) {
  BarChart chart{"The binder", "distance from the exchange (m)", {"managed", ""}, "bridged tap"};
  for (input::LineLayout const& line : scenario.layout) {
    if (line.loop.path.empty()) return {};
    auto& row = chart.rows.emplace_back(BarChart::Row{line.name, {{NAN, NAN}, {NAN, NAN}}, {}});
    row.spans[line.fixed ? 1 : 0] = {line.loop.from_m, line.loop.to_m};
    if (line.fixed) chart.span_labels[1] = "fixed disturber";
    double place = line.loop.from_m;
    for (plant::Segment const& segment : line.loop.path) {
      if (segment.tap) row.marks.push_back(place);
      place += segment.tap ? 0 : segment.length_m;
    }
  }
  return {to_svg(chart)};
}

void add_binder(Page& page, input::Scenario const& scenario, Solution const& solution,
                std::vector<std::int64_t> const& static_bits) {
  BarChart rates{
      "Rates", "Mbit/s", {std::string(name_of(algorithm_names, solution.algorithm)), "static spectra"}, "target"};
  for (std::size_t n = 0; n < solution.lines.size(); ++n) {
    Line const& line = scenario.problem.lines[n];
    rates.rows.push_back(
        {line.name,
         {{0, scenario.grid.mbps(solution.lines[n].bits_per_symbol)}, {0, scenario.grid.mbps(static_bits[n])}},
         {}});
    if (line.min_bits_per_symbol > 0) rates.rows.back().marks.push_back(scenario.grid.mbps(line.min_bits_per_symbol));
  }
  std::vector<std::string> figures = layout_figure(scenario);
  figures.push_back(to_svg(rates));
  page.figures(figures);
}

void add_lines(Page& page, input::Scenario const& scenario, Solution const& solution) {
  page.heading(fmt::format("Each line, by {}", name_of(algorithm_names, solution.algorithm)));
  std::vector<std::vector<Chart>> rows;
  for (std::size_t n = 0; n < solution.lines.size(); ++n) rows.push_back(line_charts(scenario, solution, n));
  share_axes(rows);
  for (auto const& row : rows) page.figures({to_svg(row[0]), to_svg(row[1]), to_svg(row[2])});
}

char const* objective_unit(Problem const& problem) {
  return problem.objective == Objective::min_power ? "W" : "weighted bits per symbol";
}

}  // namespace tonewise::report
