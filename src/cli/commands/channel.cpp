#include <fmt/format.h>

#include <utility>

#include "cli/output.hpp"
#include "cli/prepare.hpp"
#include "cli/world.hpp"
#include "tools/channel.hpp"

namespace tonewise::cli {

ExitStatus channel_command(Arguments const& arguments, device::Ranks const& ranks) {
  if (!is_leader(ranks)) return answered;
  input::Scenario scenario = load_outline(arguments, ranks);
  input::check_output(scenario.reading, arguments.output);
  auto const [channel, tone_indices] = tools::channel(std::move(scenario), arguments.complex);
  input::write_channel(arguments.output, channel, tone_indices);
  if (!arguments.quiet) {
    print(fmt::format("Wrote {}: {} gains for {} tones x {} receivers x {} transmitters.\n", arguments.output,
                      arguments.complex ? "complex" : "power", channel.tones, channel.lines, channel.lines));
  }
  return answered;
}

}  // namespace tonewise::cli
