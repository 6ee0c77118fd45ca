#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "cli/world.hpp"
#include "report/echo_results.hpp"

namespace tonewise::cli {

ExitStatus echo_command(Arguments const& arguments) {
  formats::Node document = prepare_document(arguments);
  if (!is_leader()) return answered;
  input::EchoFile const file = input::read_echo_file(std::move(document), arguments.input);
  ProgressDisplay display(arguments.quiet);
  catch_interrupts();
  auto traces = echo::simulate(file.loops, file.ladders, file.pulse, [&](double done) {
    if (display.due()) display.show(done, fmt::format("{:.0f} % simulated", 100 * done));
    return !interrupt_requested();
  });
  display.clear();
  if (!traces) return nothing_to_show();
  for (std::size_t n = 0; n < traces->size(); ++n) {
    if ((*traces)[n].is_resolved()) continue;
    warn(
        fmt::format("{}the pulse is not resolved: the elements leave out about {:.2g} V of the wave. Shorten "
                    "solver.element_m, raise solver.degree, or let faults change more slowly",
                    file.is_batch ? file.names[n] + ": " : "", (*traces)[n].unresolved_v));
  }
  report::EchoResults const results(file, std::move(*traces), display.elapsed_s());
  deliver(arguments,
          {results.text(),
           [&] { return results.result(); },
           {{"echo.svg", [&] { return results.echo_svg(); }}, {"report.html", [&] { return results.report_html(); }}},
           [&](StagedFiles& files) { results.write_traces(arguments.output, files); }});
  return answered;
}

}  // namespace tonewise::cli
