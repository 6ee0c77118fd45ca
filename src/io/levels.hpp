#pragma once

#include <optional>
#include <vector>

#include "io/files.hpp"
#include "plant/spectrum.hpp"

namespace tonewise::io {

/// A scenario's `tones`. With a channel file, `channel_tones` is its number of tones, and it may have frequencies.
plant::ToneGrid read_tones(Field const& field, std::optional<int> channel_tones, std::vector<double> const& channel_hz);

/// A power spectral density on every tone, for one line or for each.
class Levels {
 public:
  /// From a number, breakpoints or a file, all in dBm/Hz; or from `none`, which is infinity, if `may_be_none`.
  Levels(Field const& field, plant::ToneGrid const& grid, int lines, bool may_be_none, Reading& reading);

  double watts(int tone, int line) const { return watts_[tone * columns_ + (columns_ > 1 ? line : 0)]; }

 private:
  void read_file(Field const& file, plant::ToneGrid const& grid, int lines, Reading& reading);

  std::size_t columns_ = 1;
  std::vector<double> watts_;
};

/// How a scenario would write these.
Node node_of(plant::Breakpoints const& breakpoints);

}  // namespace tonewise::io
