#include "input/scenario/levels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "problem/limits.hpp"

namespace tonewise::input {
namespace {

constexpr int most_tone_index = 100'000'000;

std::vector<int> read_ranges(Field const& field, int least_index) {
  std::vector<int> indices;
  for (Field const& range : field.items("[[33, 255]]")) {
    std::vector<Field> const ends = range.items("[first, last], inside the list of ranges: [[33, 255]]", 2, 2);
    auto const first = static_cast<int>(ends[0].whole(least_index, most_tone_index));
    auto const last = static_cast<int>(ends[1].whole(least_index, most_tone_index));
    if (last < first) ends[1].fail(fmt::format("must be at least the range's first tone ({})", first));
    if (indices.size() + (last - first + 1) > most_tones) {
      field.fail(fmt::format("has more than the limit of {} tones", most_tones));
    }
    if (!indices.empty() && first <= indices.back()) {
      ends[0].fail(fmt::format("must be above the previous range's last tone ({})", indices.back()));
    }
    for (int index = first; index <= last; ++index) indices.push_back(index);
  }
  return indices;
}

/// The least step between the frequencies, which must rise.
std::optional<double> spacing_of(std::vector<double> const& frequencies_hz, Field const& tones) {
  constexpr double just_below_zero_hz = -1e-300;  // The first frequency may be 0.
  std::optional<double> spacing;
  for (std::size_t k = 0; k < frequencies_hz.size(); ++k) {
    double const step = frequencies_hz[k] - (k > 0 ? frequencies_hz[k - 1] : just_below_zero_hz);
    if (!(step > 0 && frequencies_hz[k] <= most_hz)) {
      tones.fail(
          fmt::format("cannot come from channel.frequencies, which must rise from 0 Hz and have {} at position {}",
                      frequencies_hz[k], k));
    }
    if (k > 0) spacing = std::min(spacing.value_or(step), step);
  }
  return spacing;
}

plant::Breakpoints read_breakpoints(Field const& field, plant::ToneGrid const& grid, Reading& reading) {
  plant::Breakpoints result = read_breakpoint_list(field);
  if (result.points.size() > 1 && result.points.back().first < grid.frequencies_hz.front()) {
    reading.warnings.push_back(field.describe(
        fmt::format("ends below the first tone ({} Hz), so only its last level applies. Its frequencies must be in Hz",
                    grid.frequencies_hz.front())));
  }
  return result;
}

}  // namespace

plant::ToneGrid read_tones(Field const& field, std::optional<int> channel_tones,
                           std::vector<double> const& channel_hz) {
  Section const keys(field, {"ranges", "spacing_hz", "symbol_rate_hz"});
  plant::ToneGrid grid;
  std::optional<double> const channel_spacing = spacing_of(channel_hz, field);
  if (!keys.has("spacing_hz") && channel_spacing.value_or(grid.spacing_hz) < 100) {
    field.fail(
        "cannot come from channel.frequencies, whose steps are under 100 Hz and look like kHz or MHz. Save them in Hz, "
        "or set tones.spacing_hz if they are");
  }
  grid.spacing_hz = keys.get("spacing_hz", channel_spacing.value_or(grid.spacing_hz)).number(1e-3, 1e9);
  grid.symbol_rate_hz = keys.get("symbol_rate_hz", grid.symbol_rate_hz).number(1e-3, 1e9);
  if (channel_tones) {
    std::vector<int> indices(*channel_tones);
    std::iota(indices.begin(), indices.end(), 1);
    for (std::size_t k = 0; k < channel_hz.size(); ++k) {
      double const nearest = std::min<double>(std::floor(channel_hz[k] / grid.spacing_hz + 0.25), most_tone_index);
      indices[k] = std::max(static_cast<int>(nearest), k > 0 ? indices[k - 1] + 1 : 0);
    }
    keys.get("ranges", node_of(plant::ranges_of(indices)));
  }
  Field const ranges = keys.need("ranges", "give a profile, tones or a channel file");
  grid.indices = read_ranges(ranges, channel_tones ? 0 : 1);
  if (channel_tones && grid.size() != *channel_tones) {
    ranges.fail(fmt::format("has {} tones, but the channel file has {}", grid.size(), *channel_tones));
  }
  grid.frequencies_hz = channel_hz;
  for (std::size_t k = channel_hz.size(); k < grid.indices.size(); ++k)
    grid.frequencies_hz.push_back(grid.indices[k] * grid.spacing_hz);
  return grid;
}

Levels::Levels(Field const& field, plant::ToneGrid const& grid, int lines, Kind kind, Reading& reading) : grid_(grid) {
  plant::Breakpoints breakpoints;
  if (field.is_map()) {
    Section const keys(field, {"file", "breakpoints", "interpolation"});
    if (keys.has("file")) {
      if (field.node().children.size() > 1) field.fail("takes a file or breakpoints, and not both");
      read_file(keys.need("file"), lines, reading);
      return;
    }
    breakpoints = read_breakpoints(keys.need("breakpoints"), grid, reading);
    breakpoints.log_frequency = keys.get("interpolation", "linear").choice({"linear", "log"}) == 1;
    if (breakpoints.log_frequency && breakpoints.points.front().first == 0)
      field.fail("cannot start at 0 Hz in log frequency");
  } else if (field.is_list()) {
    breakpoints = read_breakpoints(field, grid, reading);
  } else if (kind == Kind::limit && field.is("none")) {
    breakpoints.points = {{0, HUGE_VAL}};
  } else {
    breakpoints.points = {{0, field.number(least_dbm_hz, most_dbm_hz)}};
  }
  watts_ = grid.watts(breakpoints);
}

std::vector<double> Levels::of_line(int line, std::string const& name, std::string const& group) {
  if (named_ && named_->is_standard())
    throw InputError(
        fmt::format("{}: these are a standard modem's settings, which can stand only for the mask_dbm_hz of a scenario "
                    "with modem: standard",
                    named_->name()));
  if (named_) return grid_.watts(named_->of(name, group).mask_dbm_hz);
  if (!table_) return watts_;
  std::vector<double> levels = table_->of_line(line, name);
  for (double& level : levels) level = grid_.watts(level);
  return levels;
}

void Levels::read_file(Field const& file, int lines, Reading& reading) {
  fs::path const path = reading.locate(file);
  named_ = BreakpointFile::read(path);
  if (named_) return;
  std::vector<double> const& levels =
      table_.emplace(read_tone_table(path, {grid_.indices.size()}, lines, Columns::one_per_line_or_shared)).values();
  for (std::size_t i = 0; i < levels.size(); ++i) {
    // Watts, saved by mistake, would be read as about 0 dBm/Hz.
    if (!(levels[i] >= least_dbm_hz && levels[i] < 0)) {
      file.fail(fmt::format("has {} for tone {}, and needs dBm/Hz between {} and 0", levels[i],
                            grid_.indices[i * grid_.size() / levels.size()], least_dbm_hz));
    }
  }
}

Node node_of(plant::ToneRanges const& ranges) {
  Node list = Node::of_list({});
  for (auto const& [first, last] : ranges)
    list.children.push_back(Node::of_list({Node::of_number(first), Node::of_number(last)}));
  return list;
}

Node list_of(plant::Breakpoints const& breakpoints) {
  Node list = Node::of_list({});
  for (auto const& [hz, db] : breakpoints.points)
    list.children.push_back(Node::of_list({Node::of_number(hz), Node::of_number(db)}));
  return list;
}

Node node_of(plant::Breakpoints const& breakpoints) {
  if (breakpoints.points.size() == 1) return Node::of_number(breakpoints.points[0].second);
  if (!breakpoints.log_frequency) return list_of(breakpoints);
  return Node::of_map({{"breakpoints", list_of(breakpoints)}, {"interpolation", Node::of_text("log")}});
}

}  // namespace tonewise::input
