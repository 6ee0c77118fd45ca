#include "fuzz/parsers.hpp"

#include <unistd.h>

#include <sstream>

#include "io/array.hpp"
#include "io/line_list.hpp"
#include "io/scenario.hpp"
#include "io/spectra_file.hpp"
#include "io/tone_table.hpp"

namespace tonewise::test {
namespace {

template <class Read>
bool accepts(std::string const& bytes, Read const& read) {
  try {
    std::istringstream stream(bytes);
    read(stream);
    return true;
  } catch (InputError const&) {
    return false;
  }
}

io::Scenario scenario_of(std::istream& stream) {
  return io::read_scenario(io::read_yaml(stream, "s.yaml"), "no/such/s.yaml");
}

}  // namespace

bool parse_as_table(std::string const& bytes) {
  static io::Scenario const scenario = [] {
    std::istringstream text(
        "{power_dbm: 0, tones: {ranges: [[1, 2]]}, lines: [{name: a, to_m: 99}, {name: b, to_m: 99}]}");
    return scenario_of(text);
  }();
  io::fs::path const path = io::fs::temp_directory_path() / ("tonewise-table-" + std::to_string(getpid()));
  std::ofstream(path, std::ios::binary) << bytes;
  std::vector<std::string> warnings;
  bool any = accepts(bytes, [](auto& stream) { io::read_line_list(stream, "t", {}, 4000); });
  for (auto const layout : {io::TextLayout::unstated, io::TextLayout::tall}) {
    io::TextChannelRules const rules{io::GainUnits(io::GainUnits::Kind::unstated), layout};
    any |= accepts(bytes, [&](auto& stream) { io::read_text_channel(stream, "t", rules, warnings); });
  }
  any |= accepts(bytes, [&](auto& /*unused*/) { io::read_powers(path, scenario); });
  any |= accepts(bytes, [&](auto& /*unused*/) { io::read_bits(path, scenario); });
  any |= accepts(bytes, [&](auto& /*unused*/) { io::read_tone_table(path, {2}, 2, true); });
  io::fs::remove(path);
  return any;
}

bool parse_as_npy(std::string const& bytes) {
  return accepts(bytes, [](auto& stream) { io::read_npy(stream, "t"); });
}

bool parse_as_scenario(std::string const& bytes) {
  return accepts(bytes, [&](auto& stream) {
    io::Node document = io::read_yaml(stream, "s.yaml");
    io::to_yaml(document);
    // It reads no other file, and has few enough tones to be quick.
    if (bytes.find_first_of("/\\") != std::string::npos) return;
    if (bytes.find("count") != std::string::npos || bytes.find("profile") != std::string::npos) {
      io::apply_setting(document, "tones.ranges=[[300, 303]]");
    }
    if (bytes.rfind("#!", 0) == 0) io::apply_setting(document, bytes.substr(2, bytes.find('\n') - 2));
    io::to_yaml(io::read_scenario(document, "no/such/s.yaml").document);
  });
}

}  // namespace tonewise::test
