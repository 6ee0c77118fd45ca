#include "input/scenario/coupling.hpp"

#include <fmt/format.h>

#include "input/tone_table.hpp"

namespace tonewise::input {
namespace {

constexpr double least_offset_db = -300;
constexpr double most_offset_db = 60;
constexpr std::int64_t most_seed = std::int64_t{1} << 53U;

/// The least is far under any cable's corner, and over one that was typed in MHz.
constexpr double least_corner_hz = 1e5;
constexpr double most_corner_hz = 1e12;

/// A (receiver, transmitter) matrix: given, in a file, or drawn. If it is drawn, this also sets `seed`.
std::vector<double> read_offsets_db(Field const& field, int lines, Reading& reading, std::uint64_t& seed) {
  std::vector<double> offsets;
  if (!field.is_map()) {
    std::string const shape =
        fmt::format("[[0, -6], [-6, 0]], with {0} rows of {0} numbers; or {{seed: 1}}; or {{file: ...}}", lines);
    for (Field const& row : field.items(shape, lines, lines)) {
      for (Field const& entry : row.items(fmt::format("[0, -6], of {} numbers", lines), lines, lines)) {
        offsets.push_back(entry.number(least_offset_db, most_offset_db));
      }
    }
  } else if (field.node().find("file") != nullptr) {
    Field const file = Section(field, {"file"}).need("file");
    offsets = read_tone_table(reading.locate(file), {static_cast<std::size_t>(lines), "receivers"}, lines,
                              Columns::one_per_line)
                  .values();
    for (double const offset : offsets) {
      if (!(offset >= least_offset_db && offset <= most_offset_db)) {
        file.fail(fmt::format("has {}, and needs dB between {} and {}", offset, least_offset_db, most_offset_db));
      }
    }
  } else {
    Section const keys(field, {"seed", "spread_db", "file"});
    seed = keys.need("seed", "give a whole number, or a file").whole(0, most_seed);
    offsets = plant::draw_offsets_db(lines, seed, keys.get("spread_db", 7).number(0, 20));
  }
  return offsets;
}

}  // namespace

void read_coupling(Section const& top, plant::Binder& binder, Reading& reading) {
  if (auto const offsets = top.find("fext_offsets_db")) {
    binder.offsets_db = read_offsets_db(*offsets, static_cast<int>(binder.loops.size()), reading, binder.phase_seed);
  }
  if (auto const seed = top.find("fext_phase_seed")) binder.phase_seed = seed->whole(0, most_seed);
  if (auto const corner = top.find("fext_corner_hz"))
    binder.fext_corner_hz = corner->number(least_corner_hz, most_corner_hz);
  for (char const* const key : {"fext_corner_hz", "fext_offsets_db", "fext_phase_seed"}) {
    if (top.has(key) && top.has("channel"))
      reading.warnings.push_back(top.need(key).describe("is part of the cable model, and unused with a channel file"));
  }
}

}  // namespace tonewise::input
