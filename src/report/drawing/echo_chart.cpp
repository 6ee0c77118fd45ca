#include "report/drawing/echo_chart.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tonewise::report {
namespace {

/// The lowest and the highest sample of each of some hundreds of stretches, so that no peak is lost.
std::vector<std::pair<double, double>> outline(std::vector<double> const& volts, echo::Pulse const& pulse) {
  std::ptrdiff_t const stride = 1 + static_cast<std::ptrdiff_t>(volts.size()) / 800;
  std::vector<std::pair<double, double>> points;
  for (auto from = volts.begin(); from != volts.end();) {
    auto const to = from + std::min(stride, volts.end() - from);
    auto const [low, high] = std::minmax_element(from, to);
    for (auto const sample : {std::min(low, high), std::max(low, high)}) {
      points.emplace_back(1e6 * pulse.time_s(static_cast<double>(sample - volts.begin())), *sample);
    }
    from = to;
  }
  return points;
}

}  // namespace

Chart echo_chart(input::EchoFile const& file, std::vector<echo::Trace> const& traces,
                 std::vector<std::vector<echo::Reflection>> const& reflections, std::size_t first, std::size_t end) {
  bool const single = end == first + 1;
  Chart chart{single ? "Echo" : (end == traces.size() ? "Echoes" : fmt::format("Echoes of the first {} loops", end)),
              "Time (µs)",
              "Reflected (V)",
              {},
              {},
              {-file.threshold_v, file.threshold_v},
              960,
              400};
  for (std::size_t n = first; n < end; ++n) {
    chart.series.push_back({file.is_batch ? file.names[n] : "reflected", outline(traces[n].reflected_v, file.pulse),
                            static_cast<int>(n - first)});
  }
  if (single && !reflections[first].empty()) {
    Series& marks = chart.series.emplace_back(Series{"reflection found", {}, 1, Series::Shape::marked_line});
    for (echo::Reflection const& each : reflections[first]) {
      auto const sample = std::lround(each.time_s / file.pulse.sample_s()) + echo::Pulse::lead_samples;
      marks.points.emplace_back(1e6 * each.time_s, traces[first].reflected_v.at(sample));
      marks.points.emplace_back(NAN, NAN);
    }
  }
  echo::Ruler const ruler(file.loops[first].loop, file.ladders, file.pulse);
  double const reach_m = ruler.distance_m(file.pulse.duration_s);
  double const step_m = round_step(reach_m / 14);
  chart.top_label = single ? "Distance (m)" : fmt::format("Distance along {} (m)", file.names[first]);
  for (int n = 0; reach_m > 0 && n * step_m <= reach_m; ++n) {
    chart.top_ticks.emplace_back(1e6 * ruler.echo_from(n * step_m).peak_s(), n * step_m);
  }
  return chart;
}

}  // namespace tonewise::report
