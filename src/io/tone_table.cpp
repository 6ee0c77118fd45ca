#include "io/tone_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "io/array_files.hpp"
#include "io/table.hpp"
#include "io/words.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::io {
namespace {

/// The columns that hold values, in the lines' order. The table is on its first row.
std::vector<std::size_t> value_columns(Table const& table, std::size_t lines, bool shared,
                                       std::vector<std::string> const& names) {
  std::vector<std::size_t> columns;
  for (std::string const& name : names) {
    auto const found = std::find(table.header().begin(), table.header().end(), lower_case(name));
    if (found != table.header().end()) columns.push_back(found - table.header().begin());
  }
  if (columns.size() == lines) return columns;
  std::size_t labels = (table.column({"tone"}) ? 1 : 0) + (table.column({"frequency_hz", "frequency"}) ? 1 : 0);
  // Levels are negative and tones are not, which tells two lines from a tone and a shared level.
  if (labels == 0 && table.size() > 1 && (table.size() != lines || (shared && table.number(0) >= 0))) labels = 1;
  columns.resize(table.size() - std::min(labels, table.size()));
  std::iota(columns.begin(), columns.end(), labels);
  return columns;
}

Array read_text_rows(fs::path const& path, RowCount rows, std::size_t lines, bool shared,
                     std::vector<std::string> const& names) {
  std::ifstream stream = open_input(path);
  Table table(stream, path.string());
  if (!table.next()) table.fail("the file holds no numbers");
  std::size_t const width = table.size();
  std::vector<std::size_t> const columns = value_columns(table, lines, shared, names);
  Array array{{0, columns.size()}, false, false, {}};
  double label = -HUGE_VAL;
  do {
    if (table.size() != width)
      table.fail(fmt::format("the row has {} values, and the first row has {}", table.size(), width));
    if (++array.shape[0] > rows.count || columns.size() > lines) {
      table.fail(
          fmt::format("the table has more values than the scenario's {} {} and {} lines", rows.count, rows.of, lines));
    }
    if (columns.size() < width && std::count(columns.begin(), columns.end(), 0) == 0 &&
        std::exchange(label, table.number(0)) >= table.number(0)) {
      table.fail("the first column is taken for the tones, and must rise from row to row");
    }
    for (std::size_t const column : columns) array.values.push_back(table.number(column));
  } while (table.next());
  return array;
}

}  // namespace

ToneTable read_tone_table(fs::path const& path, RowCount rows, std::size_t lines, bool shared,
                          std::vector<std::string> const& names) {
  Array array = is_array_file(path) ? read_array(path) : read_text_rows(path, rows, lines, shared, names);
  if (array.shape.size() == 1) array.shape.push_back(1);
  std::size_t const tones = rows.count;
  if (array.complex || array.shape.size() != 2 || array.shape[0] != tones ||
      (array.shape[1] != lines && !(shared && array.shape[1] == 1))) {
    throw InputError(fmt::format(
        "{}: its shape is {}, and it needs real numbers in a row for each of the {} {} and a column for "
        "each of the {} lines{}",
        path.string(), describe_shape(array.shape), tones, rows.of, lines, shared ? ", or one for them all" : ""));
  }
  ToneTable table{array.shape[1], std::vector<double>(array.values.size())};
  std::vector<std::size_t> const strides = array.strides();
  for (std::size_t i = 0; i < table.values.size(); ++i) {
    table.values[i] = array.values[i / table.columns * strides[0] + i % table.columns * strides[1]];
  }
  return table;
}

}  // namespace tonewise::io
