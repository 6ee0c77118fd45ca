#pragma once

#include <optional>
#include <vector>

#include "input/breakpoint_file.hpp"
#include "input/tone_table.hpp"
#include "plant/profile.hpp"

namespace tonewise::input {

inline constexpr double least_dbm_hz = -300;
inline constexpr double most_dbm_hz = 100;
inline constexpr double most_hz = 1e12;

/// A scenario's `tones`. With a channel file, `channel_tones` is its number of tones, and it may have frequencies.
plant::ToneGrid read_tones(Field const& field, std::optional<int> channel_tones, std::vector<double> const& channel_hz);

/// A power spectral density on every tone, for one line or for each.
class Levels {
 public:
  /// A limit may be `none`, which is infinity. A signal that is on the wire may not.
  enum class Kind { signal, limit };

  /// From a number, breakpoints or a file, all in dBm/Hz.
  Levels(Field const& field, plant::ToneGrid const& grid, int lines, Kind kind, Reading& reading);

  /// Watts on each tone for the line at this position, with this name and group.
  std::vector<double> of_line(int line, std::string const& name, std::string const& group);

  /// It is null unless the levels are from a file of breakpoints.
  BreakpointFile const* breakpoints() const { return named_ ? &*named_ : nullptr; }

 private:
  void read_file(Field const& file, int lines, Reading& reading);

  plant::ToneGrid const& grid_;
  std::optional<BreakpointFile> named_;
  std::optional<ToneTable> table_;
  std::vector<double> watts_;
};

/// As a list of [first, last].
Node node_of(plant::ToneRanges const& ranges);

/// As a list of [Hz, dBm/Hz], and in the shortest form that a scenario reads.
Node list_of(plant::Breakpoints const& breakpoints);
Node node_of(plant::Breakpoints const& breakpoints);

}  // namespace tonewise::input
