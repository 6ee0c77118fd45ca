#include "input/tone_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formats/arrays/array_files.hpp"
#include "formats/text/table.hpp"
#include "support/words.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::input {
namespace {

/// The columns that are not labels. The table is on its first row.
std::vector<std::size_t> value_columns(formats::Table const& table, std::size_t lines, bool shared) {
  std::vector labels{table.column({"tone"}), table.column({"frequency_hz", "frequency"})};
  // Levels are negative and tones are not, which tells two lines from a tone and a shared level.
  bool const named = labels[0] || labels[1];
  if (!named && table.size() > 1 && (table.size() != lines || (shared && table.number(0) >= 0))) labels[0] = 0;
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (std::count(labels.begin(), labels.end(), i) == 0) columns.push_back(i);
  }
  return columns;
}

formats::Array read_text_rows(fs::path const& path, RowCount rows, std::size_t lines, bool shared,
                              std::vector<std::string>& headings) {
  std::ifstream stream = open_input(path);
  formats::Table table(stream, path.string());
  if (!table.next()) table.fail("the file holds no numbers");
  std::size_t const width = table.size();
  std::vector<std::size_t> const columns = value_columns(table, lines, shared);
  for (std::size_t const column : columns) {
    if (column < table.header().size()) headings.emplace_back(formats::csv_plain(table.header()[column]));
  }
  formats::Array array;
  array.shape = {0, columns.size()};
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

ToneTable::ToneTable(std::string source, std::size_t columns, std::vector<double> values,
                     std::vector<std::string> headings)
    : source_(std::move(source)), columns_(columns), values_(std::move(values)), headings_(std::move(headings)) {}

std::vector<double> ToneTable::of_line(std::size_t position, std::string const& name) {
  auto const found = std::find(headings_.begin(), headings_.end(), lower_case(trimmed(name)));
  bool const named = found != headings_.end();
  if (std::exchange(by_name_, named).value_or(named) != named) {
    throw InputError(fmt::format("{}: its header names some lines and not others, such as {}: name them all, or none",
                                 source_, shown(name)));
  }
  std::vector<double> column;
  for (std::size_t i = named ? found - headings_.begin() : position % columns_; i < values_.size(); i += columns_)
    column.push_back(values_[i]);
  return column;
}

ToneTable read_tone_table(fs::path const& path, RowCount rows, std::size_t lines, Columns allowed) {
  bool const shared = allowed == Columns::one_per_line_or_shared;
  std::vector<std::string> headings;
  formats::Array array =
      formats::is_array_file(path) ? formats::read_array(path) : read_text_rows(path, rows, lines, shared, headings);
  if (array.shape.size() == 1) array.shape.push_back(1);
  std::size_t const tones = rows.count;
  if (array.complex || array.shape.size() != 2 || array.shape[0] != tones ||
      (array.shape[1] != lines && !(shared && array.shape[1] == 1))) {
    throw InputError(
        fmt::format("{}: its shape is {}, and it needs real numbers in a row for each of the {} {} and a column for "
                    "each of the {} lines{}",
                    path.string(), formats::describe_shape(array.shape), tones, rows.of, lines,
                    shared ? ", or one for them all" : ""));
  }
  std::size_t const columns = array.shape[1];
  std::vector<double> values(array.values.size());
  std::vector<std::size_t> const strides = array.strides();
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = array.values[i / columns * strides[0] + i % columns * strides[1]];
  return {path.string(), columns, std::move(values), std::move(headings)};
}

}  // namespace tonewise::input
