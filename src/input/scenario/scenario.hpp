#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/scenario/channel.hpp"
#include "plant/binder.hpp"
#include "plant/spectrum.hpp"
#include "tonewise/options.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::input {

/// What a scenario says of a line beyond what the solver needs.
struct LineLayout {
  std::string name;
  std::string group;
  plant::Loop loop;       ///< With an empty path if the scenario gives no distances.
  std::size_t entry = 0;  ///< Of the scenario's `lines`, where a `count` makes several lines of one.
  bool fixed = false;     ///< Someone else's line: it is noise, and no line of the problem.
};

struct Scenario {
  /// The layout of the problem's lines.
  std::vector<LineLayout> own_lines() const;

  Problem problem;
  Options options;
  plant::ToneGrid grid;
  plant::Direction direction = plant::Direction::down;
  std::vector<LineLayout> layout;  ///< Every line, in the scenario's order.
  std::vector<double> all_gains;   ///< Among every line. Empty if none is fixed, for then they are the problem's.
  Node document;                   ///< With every default filled in.
  Reading reading;
  /// Only an outline has this: the model of the gains that it lacks, which build_gains() turns into them.
  std::optional<plant::Binder> unbuilt{};
};

/// The scenario's document, with "key=value" settings applied.
Node read_document(fs::path const& path, std::vector<std::string> const& settings);

/// `path` is where the document came from: files that it names are relative to that, unless there is a `finder`.
Scenario read_scenario(Node document, fs::path const& path, FileFinder finder = {});

/// Reads and validates like read_scenario(), but holds no large modelled channel: its gains are looked at tone by tone,
/// and left `unbuilt`. So the memory of a run can be worked out before much is spent.
Scenario read_outline(Node document, fs::path const& path, FileFinder finder = {});

/// Turns an outline into a whole scenario. Throws device::OutOfMemory if there is no room for the gains.
void build_gains(Scenario& outline);

/// The memory of all the gains that the scenario holds once it is whole.
double gain_bytes(Scenario const& scenario);

inline Scenario read_scenario(fs::path const& path, std::vector<std::string> const& settings = {}) {
  return read_scenario(read_document(path, settings), path);
}

}  // namespace tonewise::input
