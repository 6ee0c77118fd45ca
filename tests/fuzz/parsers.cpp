#include "fuzz/parsers.hpp"

#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "formats/arrays/array.hpp"
#include "input/scenario/line_list.hpp"
#include "input/scenario/scenario.hpp"
#include "input/spectra_file.hpp"
#include "input/tone_table.hpp"
#include "verify/tree/walk.hpp"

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

input::Scenario scenario_of(std::istream& stream) {
  return input::read_scenario(formats::read_yaml(stream, "s.yaml"), "no/such/s.yaml");
}

}  // namespace

bool parse_as_table(std::string const& bytes) {
  static input::Scenario const scenario = [] {
    std::istringstream text(
        "{power_dbm: 0, tones: {ranges: [[1, 2]]}, lines: [{name: a, to_m: 99}, {name: b, to_m: 99}]}");
    return scenario_of(text);
  }();
  fs::path const path = fs::temp_directory_path() / ("tonewise-table-" + std::to_string(getpid()));
  std::ofstream(path, std::ios::binary) << bytes;
  std::vector<std::string> warnings;
  bool any = accepts(bytes, [](auto& stream) { input::read_line_list(stream, "t", {}, 4000); });
  for (auto const layout : {input::TextLayout::unstated, input::TextLayout::tall}) {
    input::TextChannelRules const rules{input::GainUnits(input::GainUnits::Kind::unstated), layout};
    any |= accepts(bytes, [&](auto& stream) { input::read_text_channel(stream, "t", rules, warnings); });
  }
  any |= accepts(bytes, [&](auto& /*unused*/) { input::read_spectra(path, scenario); });
  any |= accepts(bytes, [&](auto& /*unused*/) { input::read_bits(path, scenario); });
  any |= accepts(
      bytes, [&](auto& /*unused*/) { input::read_tone_table(path, {2}, 2, input::Columns::one_per_line_or_shared); });
  fs::remove(path);
  return any;
}

bool parse_as_npy(std::string const& bytes) {
  return accepts(bytes, [](auto& stream) { formats::read_npy(stream, "t"); });
}

bool parse_as_scenario(std::string const& bytes) {
  return accepts(bytes, [&](auto& stream) {
    formats::Node document = formats::read_yaml(stream, "s.yaml");
    formats::to_yaml(document);
    // It reads no other file, and has few enough tones to be quick.
    if (bytes.find_first_of("/\\") != std::string::npos) return;
    if (bytes.find("count") != std::string::npos || bytes.find("profile") != std::string::npos) {
      formats::apply_setting(document, "tones.ranges=[[300, 303]]");
    }
    if (bytes.rfind("#!", 0) == 0) formats::apply_setting(document, bytes.substr(2, bytes.find('\n') - 2));
    formats::to_yaml(input::read_scenario(document, "no/such/s.yaml").document);
  });
}

bool parse_as_proof(std::string const& bytes) {
  Problem const problem{
      2, {{"a", 10, 1, 1, 0, 2}, {"b", 10, 1, 1, 0, 2}}, {1, 1, 1, 1, 1, 0.5, 0.5, 1}, {1, 1, 2, 2}, {}};
  auto const holds = [&](verify::StoredTree const& tree) {
    auto const result = verify::check_tree(problem, {{1, 1}, {0.1, 0}}, tree, std::atomic<bool>{false});
    return result.finding.outcome == verify::Outcome::proved;
  };
  try {
    verify::StoredProof const proof = verify::read_proof(bytes, problem.tones);
    return std::all_of(proof.trees.begin(), proof.trees.end(), holds);
  } catch (InputError const&) {
    return false;
  }
}

}  // namespace tonewise::test
