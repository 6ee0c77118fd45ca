#include "input/breakpoint_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/arrays/array_files.hpp"
#include "formats/text/table.hpp"
#include "input/scenario/levels.hpp"
#include "support/words.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::input {

plant::Breakpoints read_breakpoint_list(Field const& field) {
  plant::Breakpoints result;
  for (Field const& point : field.items("[[138000, -36.5], [1104000, -40]]")) {
    std::vector<Field> const pair = point.items("[Hz, dBm/Hz]", 2, 2);
    double const hz = pair[0].number(0, most_hz);
    if (!result.points.empty() && hz < result.points.back().first)
      pair[0].fail("must not be below the frequency before it");
    result.points.emplace_back(hz, pair[1].number(least_dbm_hz, most_dbm_hz));
  }
  return result;
}

void BreakpointFile::read_document(fs::path const& path) {
  std::ifstream stream = open_input(path);
  Node root = formats::read_yaml(stream, name_);
  Section const top(Field(root, ""), {"format_version", "lines"});
  top.get("format_version", 1).whole(1, 1);
  for (Field const& item : top.need("lines").items("[{name: a, mask_dbm_hz: [[138000, -40], [1104000, -45]]}]")) {
    Section const keys(item, {"name", "mask_dbm_hz"});
    add(keys.need("name").text(), read_breakpoint_list(keys.need("mask_dbm_hz")));
  }
}

std::optional<BreakpointFile> BreakpointFile::read(fs::path const& path) {
  BreakpointFile file;
  file.name_ = path.string();
  if (extension_of(path) == ".yaml" || extension_of(path) == ".yml") {
    file.read_document(path);
    return file;
  }
  if (formats::is_array_file(path)) return {};
  std::ifstream stream = open_input(path);
  formats::Table table(stream, file.name_);
  auto const number = table.column({"breakpoint"});
  if (!number) return {};
  auto const line = table.column({"line"});
  auto const frequency = table.column({"frequency_hz"});
  auto const level = table.column({"psd_dbm_hz"});
  if (!line || !frequency || !level) table.fail("breakpoints need the columns line, frequency_hz and psd_dbm_hz");
  while (table.next()) {
    std::string const name(formats::csv_plain(table.text(*line)));
    auto entry = std::find_if(file.entries_.begin(), file.entries_.end(),
                              [&](auto const& known) { return known.first == name; });
    if (entry == file.entries_.end()) entry = file.entries_.insert(entry, {name, {}});
    auto& points = entry->second.points;
    if (table.number(*number) != static_cast<double>(points.size() + 1)) {
      table.fail(fmt::format("this is row {} for the line {}, and its breakpoint number must say so", points.size() + 1,
                             shown(name)));
    }
    double const hz = table.number(*frequency);
    double const db = table.number(*level);
    if (!(hz >= (points.empty() ? 0 : points.back().first) && hz <= most_hz))
      table.fail("a line's frequencies must rise from row to row");
    if (!(db >= least_dbm_hz && db <= most_dbm_hz))
      table.fail(fmt::format("the level must be between {} and {} dBm/Hz", least_dbm_hz, most_dbm_hz));
    points.emplace_back(hz, db);
  }
  return file;
}

plant::Breakpoints const& BreakpointFile::of(std::string const& line, std::string const& group) const {
  for (std::string const& wanted : {line, group}) {
    for (auto const& [name, breakpoints] : entries_) {
      if (!wanted.empty() && trimmed(name) == trimmed(wanted)) return breakpoints;
    }
  }
  throw InputError(fmt::format("{}: there are no breakpoints for the line {}", name_, shown(line)));
}

std::string BreakpointFile::csv(plant::ToneGrid const& grid) const {
  std::string text = "line,breakpoint,tone,frequency_hz,psd_dbm_hz\n";
  for (auto const& [name, breakpoints] : entries_) {
    int number = 0;
    for (auto const& [hz, db] : breakpoints.points) {
      auto const k =
          std::lower_bound(grid.frequencies_hz.begin(), grid.frequencies_hz.end(), hz) - grid.frequencies_hz.begin();
      text += fmt::format("{},{},{},{},{}\n", formats::csv_text(name), ++number, grid.indices[k], hz, db);
    }
  }
  return text;
}

Node BreakpointFile::document() const {
  Node lines = Node::of_list({});
  for (auto const& [name, breakpoints] : entries_) {
    lines.children.push_back(Node::of_map({{"name", Node::of_text(name)}, {"mask_dbm_hz", list_of(breakpoints)}}));
  }
  return Node::of_map({{"format_version", Node::of_number(1)}, {"lines", lines}});
}

}  // namespace tonewise::input
