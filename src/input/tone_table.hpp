#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/reading.hpp"

namespace tonewise::input {

/// A row for each tone, with a number for each line or one for them all.
class ToneTable {
 public:
  ToneTable(std::string source, std::size_t columns, std::vector<double> values, std::vector<std::string> headings);

  /// Row by row.
  std::vector<double> const& values() const { return values_; }

  /// The column headed by the line's name, or else the one at its position. Throws if the lines that are asked for
  /// would be found some one way and some the other.
  std::vector<double> of_line(std::size_t position, std::string const& name);

 private:
  std::string source_;
  std::size_t columns_;
  std::vector<double> values_;
  std::vector<std::string> headings_;
  std::optional<bool> by_name_;
};

struct RowCount {
  std::size_t count;
  char const* of = "tones";
};

enum class Columns { one_per_line, one_per_line_or_shared };

/// From an array file or delimited text, which may have a tone column.
ToneTable read_tone_table(fs::path const& path, RowCount rows, std::size_t lines, Columns allowed);

}  // namespace tonewise::input
