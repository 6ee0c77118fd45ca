#include "input/scenario/line_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/text/table.hpp"
#include "input/scenario/loops.hpp"
#include "problem/limits.hpp"
#include "support/words.hpp"

namespace tonewise::input {
namespace {

struct ListColumns {
  std::optional<std::size_t> name, group, vectoring_group, start, end, length, target, weight;
  std::optional<std::size_t> pair, profile, down_mbps, up_mbps;
  bool target_in_mbps = false;
  std::optional<double> metres_each;
  std::size_t width = 0;
};

bool mentions(formats::Table const& table, std::optional<std::size_t> column, std::string_view unit) {
  return column && table.header()[*column].find(unit) != std::string::npos;
}

std::optional<double> unit_of(formats::Table const& table, std::optional<std::size_t> column) {
  if (mentions(table, column, "km")) return 1000;
  if (mentions(table, column, "ft") || mentions(table, column, "feet"))
    return mentions(table, column, "kft") ? 304.8 : 0.3048;
  return mentions(table, column, "_m") || mentions(table, column, "(m)") || mentions(table, column, "[m]")
             ? std::optional(1.0)
             : std::nullopt;
}

/// The table is on its first row.
ListColumns find_columns(formats::Table const& table) {
  ListColumns columns;
  columns.start = table.column({"start", "from", "start_m", "from_m", "start_km", "from_km", "lt"});
  columns.end = table.column({"end", "to", "end_m", "to_m", "end_km", "to_km", "nt"});
  columns.length = table.column({"length", "length_m", "length_km"});
  if (!columns.end && !columns.length) {
    std::size_t const first = table.size() > 2 && !table.is_number(0) ? 1 : 0;
    if (first > 0) columns.name = 0;
    columns.start = first;
    columns.end = first + 1;
    columns.target = first + 2;
    columns.width = first + 3;
    if (!table.header().empty())
      table.fail("the header must name the columns start and end, and may name target, name, group and weight");
    return columns;
  }
  columns.name = table.column({"name", "line", "id", "pair"});
  columns.group = table.column({"group", "tier"});
  // Without another name, a pair's number is its name and no more.
  if (columns.name != table.column({"pair"})) columns.pair = table.column({"pair"});
  columns.profile = table.column({"profile"});
  columns.down_mbps = table.column({"down_mbps", "min_rate_down_mbps"});
  columns.up_mbps = table.column({"up_mbps", "min_rate_up_mbps"});
  columns.vectoring_group = table.column({"vectoring_group"});
  columns.weight = table.column({"weight"});
  columns.target = table.column({"target", "target_bits", "target_bits_per_symbol", "bits", "bits_per_symbol", "rate",
                                 "rate_target", "target_rate", "min_rate_mbps", "target_mbps", "rate_mbps"});
  columns.target_in_mbps = mentions(table, columns.target, "mb");
  if (mentions(table, columns.target, "kb")) table.fail("the target column must be in bits per symbol or Mbit/s");
  if (columns.target && (columns.down_mbps || columns.up_mbps))
    table.fail("the header has a target column as well as down_mbps or up_mbps: keep one kind");
  if (columns.target && columns.profile && !columns.target_in_mbps)
    table.fail("with a profile column, give the targets in Mbit/s, and head their column min_rate_mbps");
  columns.metres_each = unit_of(table, columns.end ? columns.end : columns.length);
  columns.width = table.header().size();
  std::vector const known{columns.name,   columns.group,   columns.start,     columns.end,
                          columns.length, columns.target,  columns.weight,    columns.vectoring_group,
                          columns.pair,   columns.profile, columns.down_mbps, columns.up_mbps};
  for (std::size_t i = 0; i < columns.width; ++i) {
    // A column of numbers that is passed over could be a start or a target under another name.
    if (std::count(known.begin(), known.end(), i) == 0 && !table.header()[i].empty() && table.is_number(i)) {
      table.fail(
          fmt::format("the column {} is not known: {}", shown(table.header()[i]),
                      suggestion(table.header()[i], {"name", "group", "start", "end", "length", "target",
                                                     "min_rate_mbps", "down_mbps", "up_mbps", "weight", "pair"})));
    }
  }
  return columns;
}

}  // namespace

Node read_line_list(std::istream& stream, std::string const& name, std::optional<double> metres_each,
                    double symbol_rate_hz) {
  formats::Table table(stream, name);
  if (!table.next()) table.fail("the file holds no lines");
  ListColumns const columns = find_columns(table);
  std::optional<double> const unit = metres_each ? metres_each : columns.metres_each;
  auto const source = std::make_shared<std::string const>(name);
  Node lines = Node::of_list({});
  double furthest = 0;
  do {
    if (table.size() > columns.width)
      table.fail(fmt::format("the row has {} values, and can have at most {}", table.size(), columns.width));
    if (lines.children.size() == most_lines)
      table.fail(fmt::format("there are more lines than the limit of {}", most_lines));
    auto const filled = [&](std::optional<std::size_t> column) { return column && !table.text(*column).empty(); };
    Node& line = lines.children.emplace_back(Node::of_map({}));
    std::string const label = filled(columns.name) ? lower_case(table.text(*columns.name)) : "";
    if (label == "total" || label == "sum")
      table.fail("this looks like a total and not a line: remove the row, or rename the line");
    if (filled(columns.name)) line.put("name", Node::of_text(formats::csv_plain(table.text(*columns.name))));
    if (filled(columns.group)) line.put("group", Node::of_text(formats::csv_plain(table.text(*columns.group))));
    if (filled(columns.vectoring_group))
      line.put("vectoring_group", Node::of_text(formats::csv_plain(table.text(*columns.vectoring_group))));
    if (filled(columns.profile)) line.put("profile", Node::of_text(table.text(*columns.profile)));
    if (filled(columns.pair)) line.put("pair", Node::of_number(table.number(*columns.pair)));
    Node targets = Node::of_map({});
    if (filled(columns.down_mbps)) targets.put("down", Node::of_number(table.number(*columns.down_mbps)));
    if (filled(columns.up_mbps)) targets.put("up", Node::of_number(table.number(*columns.up_mbps)));
    if (!targets.children.empty()) line.put("min_rate_mbps", std::move(targets));
    double const start = columns.start ? table.number(*columns.start) : 0;
    double const end = columns.end ? table.number(*columns.end) : start + table.number(columns.length.value_or(0));
    furthest = std::max(furthest, end);
    // To the micrometre, so that 1.1 km is the same as 1100 m.
    auto const metres = [&](double length) {
      return unit.value_or(1) == 1 ? length : std::round(length * *unit * 1e6) / 1e6;
    };
    line.put("from_m", Node::of_number(metres(start)));
    line.put("to_m", Node::of_number(metres(end)));
    if (filled(columns.weight)) line.put("weight", Node::of_number(table.number(*columns.weight)));
    // .net files write -1 for no target.
    double const target = filled(columns.target) ? table.number(*columns.target) : 0;
    if (!columns.target_in_mbps && target != std::floor(target))
      table.fail(fmt::format("the target ({}) must be whole bits per symbol. For Mbit/s, head the column min_rate_mbps",
                             target));
    if (target != 0 && target != -1)
      line.put("min_rate_mbps", Node::of_number(columns.target_in_mbps ? target : target * symbol_rate_hz / 1e6));
    line.adopt({source, table.line_number()});
  } while (table.next());
  if (!unit && furthest > 0 && furthest <= looks_like_km) {
    throw InputError(
        fmt::format("{}: no line ends past {}, which looks like km. Set lines.units to km, or to m", name, furthest));
  }
  return lines;
}

void inline_line_list(Field const& field, double symbol_rate_hz, Reading& reading) {
  Section const keys(field, {"file", "units"});
  fs::path const path = reading.locate(keys.need("file", "give a list of lines, each after a dash, or a file"));
  std::optional<double> metres_each;
  if (auto const units = keys.find("units"))
    metres_each = std::array{1.0, 1000.0, 0.3048}.at(units->choice({"m", "km", "ft"}));
  std::ifstream stream = open_input(path);
  field.node().children = read_line_list(stream, path.string(), metres_each, symbol_rate_hz).children;
  field.node().kind = Node::Kind::list;
}

}  // namespace tonewise::input
