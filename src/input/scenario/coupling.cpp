#include "input/scenario/coupling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "input/tone_table.hpp"
#include "support/words.hpp"

namespace tonewise::input {
namespace {

constexpr double least_offset_db = -300;
constexpr double most_offset_db = 60;

}  // namespace

std::vector<double> read_offsets_db(Field const& field, int lines, Reading& reading) {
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
    std::int64_t const seed = keys.need("seed", "give a whole number, or a file").whole(0, std::int64_t{1} << 53U);
    offsets = plant::draw_offsets_db(lines, seed, keys.get("spread_db", 7).number(0, 20));
  }
  return offsets;
}

void apply_vectoring(Field const& field, std::vector<LineLayout> const& layout, std::vector<double>& gains) {
  std::set<std::string_view> groups;
  for (LineLayout const& line : layout) groups.insert(line.group);
  groups.erase("");
  std::set<std::string> seen;
  for (Field const& item : field.items("[{group: cabinet, residual_db: -25}]", 0)) {
    Section const keys(item, {"group", "residual_db"});
    Field const group = keys.need("group");
    if (groups.count(group.text()) == 0) {
      group.fail("is no line's group: " + (groups.empty() ? "give the lines a group"
                                                          : suggestion(group.text(), {groups.begin(), groups.end()})));
    }
    if (!seen.insert(group.text()).second) group.fail("is there twice");
    double const residual =
        plant::ratio_of_db(keys.need("residual_db", "give what is left of the crosstalk, such as -25").number(-300, 0));
    std::size_t const lines = layout.size();
    for (std::size_t pair = 0; pair < lines * lines; ++pair) {
      bool const within = layout[pair / lines].group == group.text() && layout[pair % lines].group == group.text();
      if (!within || pair / lines == pair % lines) continue;
      for (std::size_t i = pair; i < gains.size(); i += lines * lines) gains[i] *= residual;
    }
  }
}

}  // namespace tonewise::input
