#include <fmt/format.h>

#include <utility>

#include "cli/world.hpp"

namespace tonewise::cli {

ExitStatus channel_command(Arguments const& arguments) {
  if (!is_leader()) return answered;
  input::Scenario scenario = load_scenario(arguments);
  fs::path const path = arguments.output;
  input::check_output(scenario.reading, path);
  input::Channel const channel{scenario.grid.size(), static_cast<int>(scenario.layout.size()),
                               std::move(scenario.all_gains.empty() ? scenario.problem.gains : scenario.all_gains),
                               scenario.grid.frequencies_hz};
  input::write_channel(path, channel, scenario.grid.indices);
  if (!arguments.quiet) {
    print(fmt::format("Wrote {}: power gains for {} tones x {} receivers x {} transmitters.\n", path.string(),
                      channel.tones, channel.lines, channel.lines));
  }
  return answered;
}

}  // namespace tonewise::cli
