#include "tools/physics/echo.hpp"

#include <fmt/format.h>

#include <utility>

#include "support/duration.hpp"

namespace tonewise::tools {

std::optional<EchoResult> echoes(input::EchoFile const& file, device::Context const& context) {
  Stopwatch const clock;
  device::Context const alone = context.alone();
  auto traces = echo::simulate(file.loops, file.ladders, file.pulse, [&](double done) {
    std::string const stage = fmt::format("{:.0f} % simulated", 100 * done);
    alone.report({stage.c_str(), clock.elapsed_s(), done, std::nullopt, std::nullopt});
    return !alone.stop_requested();
  });
  if (!traces) return std::nullopt;

  EchoResult result{std::move(*traces), {}, clock.elapsed_s()};
  for (std::size_t n = 0; n < result.traces.size(); ++n) {
    echo::Trace const& trace = result.traces[n];
    if (!trace.is_resolved()) {
      context.warn(
          fmt::format("{}the pulse is not resolved: the elements leave out about {:.2g} V of the wave. Shorten "
                      "solver.element_m, raise solver.degree, or let faults change more slowly",
                      file.is_batch ? file.names[n] + ": " : "", trace.unresolved_v));
    }
    result.reflections.push_back(echo::find_reflections(trace.reflected_v, file.loops[n].loop, file.ladders, file.pulse,
                                                        file.threshold_v, most_reflections));
  }
  return result;
}

}  // namespace tonewise::tools
