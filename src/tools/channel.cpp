#include "tools/channel.hpp"

#include <utility>

namespace tonewise::tools {

ChannelResult channel(input::Scenario scenario, device::Context const& /*context*/) {
  std::vector<double>& gains = scenario.all_gains.empty() ? scenario.problem.gains : scenario.all_gains;
  auto const lines = static_cast<int>(scenario.layout.size());
  return {{scenario.grid.size(), lines, std::move(gains), scenario.grid.frequencies_hz}, scenario.grid.indices};
}

}  // namespace tonewise::tools
