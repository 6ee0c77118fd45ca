#include "tools/channel.hpp"

#include <algorithm>
#include <utility>

namespace tonewise::tools {

ChannelResult channel(input::Scenario outline, bool complex) {
  std::size_t const lines = outline.layout.size();
  input::Channel channel{outline.grid.size(), static_cast<int>(lines), {}, outline.grid.frequencies_hz};
  if (complex || outline.zero_forcing) {
    std::vector<Amplitude> tone(lines * lines);
    for (int k = 0; k < channel.tones; ++k) {
      outline.complex_channel(k, tone.data());
      if (complex) {
        channel.amplitudes.insert(channel.amplitudes.end(), tone.begin(), tone.end());
      } else {
        std::transform(tone.begin(), tone.end(), std::back_inserter(channel.gains), power_of);
      }
    }
  } else {
    input::build_gains(outline);
    channel.gains = std::move(outline.all_gains.empty() ? outline.problem.gains : outline.all_gains);
  }
  return {std::move(channel), outline.grid.indices};
}

}  // namespace tonewise::tools
