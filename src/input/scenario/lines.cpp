#include "input/scenario/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "input/scenario/line_list.hpp"
#include "input/scenario/shaping.hpp"
#include "problem/limits.hpp"
#include "support/words.hpp"

namespace tonewise::input {
namespace {

/// A target that rounding puts this little above a whole number of bits does not need one bit more.
constexpr double rounding_bits = 1e-9;

Section line_section(Field const& field) {
  return {field,
          {"name", "group", "vectoring_group", "count", "from_m", "to_m", "weight", "min_rate_mbps", "power_dbm",
           "mask_dbm_hz", "noise_dbm_hz", "gap_db", "max_bits", "cable", "loop", "notches", "fixed_psd_dbm_hz"}};
}

double budget_w(Field const& field) { return plant::watts_of_dbm(field.number(-200, 100)); }
double gap_ratio(Field const& field) { return plant::ratio_of_db(field.number(-30, 90)); }
int bit_limit(Field const& field) { return static_cast<int>(field.whole(1, most_bits)); }

std::string vectoring_group_of(Field const& field) {
  if (field.node().kind == Node::Kind::list) field.fail("must be one name: a line cannot be in two groups");
  return lower_case(field.text()) == "none" ? "" : field.text();
}

/// The scenario's own values, which are checked even where every line overrides them.
struct Shared {
  Shared(Section const& top, plant::ToneGrid const& grid, int lines, CableShelf& shelf, Reading& reading)
      : noise(top.get("noise_dbm_hz", -140), grid, lines, Levels::Kind::signal, reading),
        mask(top.get("mask_dbm_hz", "none"), grid, lines, Levels::Kind::limit, reading),
        cable(shelf.add(top.get("cable", "awg24"))) {
    gap_ratio(top.get("gap_db", 12.95));
    bit_limit(top.get("max_bits", 15));
    if (auto const power = top.find("power_dbm")) budget_w(*power);
  }

  Levels noise;
  Levels mask;
  int cable;
};

class LineReader {
 public:
  LineReader(Section const& top, plant::ToneGrid const& grid, int lines, bool needs_loops, CableShelf& shelf,
             Reading& reading)
      : top_(top),
        grid_(grid),
        lines_(lines),
        needs_loops_(needs_loops),
        shelf_(shelf),
        reading_(reading),
        shared_(top, grid, lines, shelf, reading) {}

  void read(Section const& keys, std::vector<LineEntry>& entries) {
    int const count = keys.has("count") ? static_cast<int>(keys.need("count").whole(1, most_lines)) : 1;
    Field const name = keys.get("name", fmt::format("line{}", entries.size() + 1));
    LineEntry entry;
    entry.layout.entry = entries.empty() ? 0 : entries.back().layout.entry + 1;
    entry.layout.group = keys.has("group") ? keys.need("group").text() : (keys.has("count") ? name.text() : "");
    entry.layout.vectoring_group = entry.layout.group;
    if (auto const group = keys.find("vectoring_group")) entry.layout.vectoring_group = vectoring_group_of(*group);
    if (needs_loops_ || keys.has("to_m") || keys.has("loop")) {
      entry.layout.loop = read_loop(keys, keys.has("cable") ? shelf_.add(keys.need("cable")) : shared_.cable, shelf_);
    }
    entry.layout.fixed = keys.has("fixed_psd_dbm_hz");
    for (char const* const key :
         {"weight", "min_rate_mbps", "power_dbm", "mask_dbm_hz", "noise_dbm_hz", "gap_db", "max_bits"}) {
      if (entry.layout.fixed && keys.has(key)) keys.need(key).fail("does not apply to a line with a fixed_psd_dbm_hz");
    }
    if (!entry.layout.fixed) read_limits(keys, entry.line);
    std::optional<Levels> noise = own_levels(keys, "noise_dbm_hz", Levels::Kind::signal);
    std::optional<Levels> mask = entry.layout.fixed ? own_levels(keys, "fixed_psd_dbm_hz", Levels::Kind::signal)
                                                    : own_levels(keys, "mask_dbm_hz", Levels::Kind::limit);
    for (int copy = 1; copy <= count; ++copy) {
      entry.line.name = entry.layout.name = count > 1 ? fmt::format("{}-{}", name.text(), copy) : name.text();
      if (!names_.insert(entry.line.name).second)
        name.fail(fmt::format("gives a second line the name {}", shown(entry.line.name)));
      int const n = static_cast<int>(entries.size());
      LineEntry& added = entries.emplace_back(entry);
      if (!entry.layout.fixed)
        added.noise_w = (noise ? *noise : shared_.noise).of_line(n, entry.line.name, entry.layout.group);
      added.mask_w = (mask ? *mask : shared_.mask).of_line(n, entry.line.name, entry.layout.group);
      if (top_.has("notches") && !entry.layout.fixed) apply_notches(top_.need("notches"), grid_, added.mask_w);
      if (keys.has("notches")) apply_notches(keys.need("notches"), grid_, added.mask_w);
    }
  }

 private:
  Field inherited(Section const& keys, std::string_view key) const {
    if (keys.has(key)) return keys.need(key);
    return keys.get(key, top_.need(key, "give it, for the scenario or for each line, or give a profile").node());
  }

  void read_limits(Section const& keys, Line& line) const {
    Field const weight = keys.get("weight", 1);
    line.weight = weight.number(0, most_weight);
    if (line.weight > 0) weight.number(least_weight, most_weight);
    if (auto const rate = keys.find("min_rate_mbps")) {
      double const bits = std::ceil(rate->number(0, 1e12) * 1e6 / grid_.symbol_rate_hz - rounding_bits);
      line.min_bits_per_symbol = static_cast<std::int64_t>(std::min<double>(bits, most_target_bits));
    }
    line.power_budget_w = budget_w(inherited(keys, "power_dbm"));
    line.gap = gap_ratio(inherited(keys, "gap_db"));
    line.max_bits = bit_limit(inherited(keys, "max_bits"));
  }

  std::optional<Levels> own_levels(Section const& keys, std::string_view key, Levels::Kind kind) const {
    if (!keys.has(key)) return {};
    return Levels(keys.need(key), grid_, lines_, kind, reading_);
  }

  Section const& top_;
  plant::ToneGrid const& grid_;
  int lines_;
  bool needs_loops_;
  CableShelf& shelf_;
  Reading& reading_;
  Shared shared_;
  std::set<std::string> names_;
};

/// Puts the file's lines in the document in place of its name.
void inline_line_list(Field const& field, plant::ToneGrid const& grid, Reading& reading) {
  Section const keys(field, {"file", "units"});
  fs::path const path = reading.locate(keys.need("file", "give a list of lines, each after a dash, or a file"));
  std::optional<double> metres_each;
  if (auto const units = keys.find("units"))
    metres_each = std::array{1.0, 1000.0, 0.3048}.at(units->choice({"m", "km", "ft"}));
  std::ifstream stream = open_input(path);
  field.node().children = read_line_list(stream, path.string(), metres_each, grid.symbol_rate_hz).children;
  field.node().kind = Node::Kind::list;
}

}  // namespace

std::vector<LineEntry> read_lines(Section const& top, plant::ToneGrid const& grid, std::optional<int> channel_lines,
                                  CableShelf& shelf, Reading& reading) {
  if (channel_lines) top.get("lines", Node::of_list(std::vector<Node>(*channel_lines, Node::of_map({}))));
  Field const field = top.need("lines", "list them, like [{from_m: 0, to_m: 3000}], or give a channel file");
  bool const from_file = field.is_map();
  if (from_file) inline_line_list(field, grid, reading);
  std::vector<Field> const items = field.items("[{from_m: 0, to_m: 3000}], with at least one line");
  std::int64_t count = 0;
  for (Field const& item : items) {
    auto const copies = line_section(item).find("count");
    count += copies ? copies->whole(1, std::int64_t{1} << 32U) : 1;
  }
  try {
    check_size(grid.size(), count);
  } catch (InputError const& error) {
    field.fail(fmt::format("has too many: {}", error.what()));
  }
  if (channel_lines && count != *channel_lines) {
    field.fail(fmt::format("has {} lines, but the channel file has {}", count, *channel_lines));
  }
  LineReader reader(top, grid, static_cast<int>(count), !channel_lines, shelf, reading);
  std::vector<LineEntry> entries;
  for (Field const& item : items) reader.read(line_section(item), entries);
  auto const all_lines = [&](auto const& test) { return std::all_of(entries.begin(), entries.end(), test); };
  if (all_lines([](LineEntry const& entry) { return entry.layout.fixed; }))
    field.fail("needs a line without a fixed_psd_dbm_hz");
  if (!channel_lines && !from_file &&
      all_lines([](LineEntry const& entry) { return entry.layout.loop.to_m <= looks_like_km; })) {
    reading.warnings.push_back(field.describe(fmt::format(
        "all end within {} m, which looks like km: from_m, to_m and length_m are in metres", looks_like_km)));
  }
  return entries;
}

}  // namespace tonewise::input
