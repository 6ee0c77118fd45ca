#include "report/physics/echo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "formats/text/cells.hpp"
#include "report/drawing/echo_chart.hpp"
#include "report/drawing/page.hpp"
#include "report/json/physics_results.hpp"

namespace tonewise::report {
namespace {

constexpr std::size_t most_printed = 20;
constexpr std::size_t most_drawn = 48;
constexpr double mhz_per_omega = 1e-6 / echo::two_pi;
constexpr double least_shown_fit_error = 1e-6;
constexpr double least_written_v = 1e-30;
/// A time that is 0 but for rounding must not be shown as -0.0000.
constexpr double rounding_us = 1e-9;

Rows reflection_rows(std::vector<echo::Reflection> const& reflections, std::size_t most) {
  Rows rows{{"reflection", "us", "metres", "volts", ""}};
  for (std::size_t n = 0; n < std::min(reflections.size(), most); ++n) {
    echo::Reflection const& each = reflections[n];
    char const* const remark =
        each.of_source ? "the source's mismatch" : (each.amplitude_v > 0 ? "positive" : "negative");
    rows.push_back({std::to_string(n + 1), fmt::format("{:.4f}", 1e6 * each.time_s + rounding_us),
                    fmt::format("{:.2f}", each.distance_m), fmt::format("{:+.5f}", each.amplitude_v), remark});
  }
  return rows;
}

std::string describe_run(input::EchoFile const& file, tools::EchoResult const& result) {
  if (file.loops.size() > 1) return fmt::format("{} loops in {:.3g} s.", file.loops.size(), result.solve_s);
  echo::Plan const& plan = file.loops[0].plan;
  return fmt::format("{:.0f} elements of degree {} and {:.0f} steps, in {:.3g} s.", plan.total_elements, plan.degree,
                     plan.steps(file.pulse), result.solve_s);
}

/// Returns nothing for a cable whose fit is exact.
std::string describe_fit(input::EchoFile const& file, std::size_t cable) {
  echo::Ladder const& ladder = file.ladders.of[cable];
  if (std::max({ladder.attenuation_error, ladder.delay_error, ladder.impedance_error}) < least_shown_fit_error)
    return "";
  return fmt::format(
      "{} is fitted from {:.3g} to {:.3g} MHz within {:.2g} % in loss, {:.2g} % in delay and {:.2g} % in impedance.",
      file.cable_names[cable], mhz_per_omega * file.ladders.low_omega, mhz_per_omega * file.ladders.high_omega,
      100 * ladder.attenuation_error, 100 * ladder.delay_error, 100 * ladder.impedance_error);
}

std::string describe_echoes(input::EchoFile const& file, tools::EchoResult const& result) {
  std::string text;
  for (std::size_t n = 0; n < result.traces.size(); ++n) {
    if (file.is_batch) text += file.names[n] + ":\n";
    text += result.reflections[n].empty() ? fmt::format("No reflection reaches {:g} V.\n", file.threshold_v)
                                          : aligned(reflection_rows(result.reflections[n], most_printed));
    text += result.reflections[n].size() > most_printed ? "There are more: --json lists the first 100.\n\n" : "\n";
  }
  text += describe_run(file, result) + "\n";
  for (std::size_t cable = 0; cable < file.cable_names.size(); ++cable) {
    if (std::string const fit = describe_fit(file, cable); !fit.empty()) text += fit + "\n";
  }
  return text;
}

std::string echo_svg(input::EchoFile const& file, tools::EchoResult const& result) {
  return to_svg(echo_chart(file, result.traces, result.reflections, 0,
                           std::min<std::size_t>(result.traces.size(), limit_style))) +
         "\n";
}

std::string echo_html(input::EchoFile const& file, tools::EchoResult const& result) {
  Page page("Echoes of " + file.reading.files[0].filename().string());
  page.paragraph(fmt::format("A Gaussian pulse of 1 V, with a standard deviation of {:g} ns. {}",
                             1e9 * file.pulse.width_s, describe_run(file, result)));
  for (std::size_t cable = 0; cable < file.cable_names.size(); ++cable) {
    if (std::string const fit = describe_fit(file, cable); !fit.empty()) page.paragraph(fit);
  }
  if (result.traces.size() > most_drawn)
    page.paragraph(fmt::format("The first {} are shown. echo.csv has them all.", most_drawn));
  for (std::size_t n = 0; n < std::min(result.traces.size(), most_drawn); ++n) {
    if (file.is_batch) page.heading(file.names[n]);
    if (!result.traces[n].is_resolved()) page.paragraph("The mesh does not resolve this trace.");
    page.figures({to_svg(echo_chart(file, result.traces, result.reflections, n, n + 1))});
    if (!result.reflections[n].empty()) page.table(reflection_rows(result.reflections[n], tools::most_reflections));
  }
  page.listing("The input", formats::to_yaml(file.document));
  return page.html();
}

/// Stages echo.csv and through.csv.
void stage_traces(input::EchoFile const& file, tools::EchoResult const& result, StagedFiles& files,
                  fs::path const& folder) {
  for (auto const& [name, heading, values] : {std::tuple("echo.csv", "reflected_v", &echo::Trace::reflected_v),
                                              std::tuple("through.csv", "through_v", &echo::Trace::through_v)}) {
    std::ofstream stream(files.stage(folder / name), std::ios::binary);
    stream << "time_s," << heading << (file.is_batch ? ",loop\n" : "\n");
    for (std::size_t n = 0; n < result.traces.size(); ++n) {
      std::string const label = file.is_batch ? "," + formats::csv_text(file.names[n]) : "";
      double sample = 0;
      for (double const volts : result.traces[n].*values) {
        stream << fmt::format("{:.12g},{}{}\n", file.pulse.time_s(sample++),
                              std::abs(volts) < least_written_v ? 0 : volts, label);
      }
    }
    finish_writing(stream, folder / name);
  }
}

}  // namespace

Report echo_report(input::EchoFile const& file, tools::EchoResult const& result, device::Ranks const& ranks) {
  return {
      describe_echoes(file, result),
      [&] { return result_json(file, result, ranks); },
      {{"echo.svg", [&] { return echo_svg(file, result); }}, {"report.html", [&] { return echo_html(file, result); }}},
      [&](StagedFiles& files, fs::path const& folder) { stage_traces(file, result, files, folder); }};
}

}  // namespace tonewise::report
