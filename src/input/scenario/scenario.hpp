#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/scenario/channel.hpp"
#include "plant/binder.hpp"
#include "plant/spectrum.hpp"
#include "problem/zero_forcing.hpp"
#include "tonewise/options.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::input {

/// What a scenario says of a line beyond what the solver needs.
struct LineLayout {
  std::string name;
  std::string group;
  plant::Loop loop;               ///< With an empty path if the scenario gives no distances.
  std::size_t entry = 0;          ///< Of the scenario's `lines`, where a `count` makes several lines of one.
  bool fixed = false;             ///< Someone else's line: it is noise, and no line of the problem.
  std::string vectoring_group{};  ///< Its `group`, unless the scenario says otherwise. Empty for none.
};

/// One line on one tone, as it would be with no precoder or canceller in the binder.
struct UnvectoredTone {
  double direct_gain;
  double mask_w;
  double static_sinr;  ///< When every line sends its static spectrum.
};

/// The groups that have a precoder or a canceller. Lines are those of the layout, and arrays are (tone, line).
struct ZeroForcing {
  Vectoring vectoring;
  std::vector<std::string> names;
  std::vector<std::string> subjects;  ///< How a warning about each group begins.
  std::vector<double> noise_w;        ///< Without the fixed lines' crosstalk.
  std::vector<double> fixed_psd_w;    ///< 0 for the problem's own lines.
  /// `noise_w` after the cancellers. It is empty in an outline, whose problem also lacks what else the groups change.
  std::vector<double> cancelled_noise_w;
  std::vector<UnvectoredTone> unvectored;  ///< Empty in an outline too.
};

struct Scenario {
  /// The layout of the problem's lines.
  std::vector<LineLayout> own_lines() const;

  /// The places in the layout of the lines that are fixed, or of those that are not.
  std::vector<std::size_t> places(bool fixed) const;

  /// Whether the problem has `wire_gains`, or will have when the scenario is whole.
  bool precoded() const { return zero_forcing ? !zero_forcing->vectoring.upstream : !problem.wire_gains.empty(); }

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
  std::optional<ZeroForcing> zero_forcing{};
  /// Among every line, before any zero forcing. It is there only if phases are needed or were asked for.
  ComplexChannel complex_channel{};
};

/// The scenario's document, with "key=value" settings applied.
Node read_document(fs::path const& path, std::vector<std::string> const& settings);

/// `path` is where the document came from: files that it names are relative to that, unless there is a `finder`.
Scenario read_scenario(Node document, fs::path const& path, FileFinder finder = {});

/// Reads and validates like read_scenario(), but holds no large modelled channel: its gains are looked at tone by tone,
/// and left `unbuilt`. So the memory of a run can be worked out before much is spent. Zero forcing is left undone too.
Scenario read_outline(Node document, fs::path const& path, FileFinder finder = {},
                      formats::Phases phases = formats::Phases::dropped);

/// Turns an outline into a whole scenario. Throws device::OutOfMemory if there is no room for the gains.
/// Returns the warnings that it has added to the scenario's.
std::vector<std::string> build_gains(Scenario& outline, Precoder const& precoder = precode_plainly);

/// Of gains among `lines` lines on any number of tones, those among the lines in these places.
std::vector<double> among(std::vector<double> const& gains, std::size_t lines, std::vector<std::size_t> const& places);

/// The memory of all the gains that the scenario holds once it is whole.
double gain_bytes(Scenario const& scenario);

inline Scenario read_scenario(fs::path const& path, std::vector<std::string> const& settings = {}) {
  return read_scenario(read_document(path, settings), path);
}

}  // namespace tonewise::input
