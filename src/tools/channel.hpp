#pragma once

#include <vector>

#include "device/context.hpp"
#include "input/scenario/scenario.hpp"

namespace tonewise::tools {

struct ChannelResult {
  input::Channel channel;
  std::vector<int> tone_indices;
};

/// Returns the gains among all the scenario's lines, the fixed disturbers included. They can be large, so they are
/// moved out of the scenario.
ChannelResult channel(input::Scenario scenario, device::Context const& context);

}  // namespace tonewise::tools
