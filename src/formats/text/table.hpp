#pragma once

#include <deque>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/text_lines.hpp"

namespace tonewise::formats {

/// Delimited text as people save it, read a row at a time. It works out the delimiter (comma, semicolon, tab, bar or
/// spaces) and the decimal mark, and passes over titles, empty rows and comments that start with #.
class Table {
 public:
  Table(std::istream& stream, std::string name);

  /// Moves to the next row of data. False at the end.
  bool next();

  /// The row above the data, in lower case, if it has a cell for each column. Else empty.
  std::vector<std::string> const& header() const { return header_; }
  /// The column whose heading is one of these, ignoring spaces, punctuation and anything in brackets.
  std::optional<std::size_t> column(std::initializer_list<std::string_view> headings) const;

  std::size_t size() const { return cells_.size(); }
  std::string_view text(std::size_t cell) const { return cell < size() ? cells_[cell] : std::string_view(); }
  bool is_number(std::size_t cell) const;
  /// Throws unless the cell is a number. It may be infinite, but not NaN.
  double number(std::size_t cell) const;
  char delimiter() const { return delimiter_; }

  std::string const& name() const { return lines_.name(); }
  int line_number() const { return line_.number; }
  [[noreturn]] void fail(std::string const& cause) const;

 private:
  struct Line {
    std::string text;
    int number = 0;
  };

  bool read_line(Line& line);
  void choose_delimiter();
  void skip_headings();
  void note_decimal_mark();

  TextLines lines_;
  std::deque<Line> ahead_;
  char delimiter_ = 0;  ///< A space stands for any run of spaces and tabs.
  bool decimal_commas_ = false;
  bool decimal_points_ = false;
  std::size_t empty_columns_ = 0;  ///< At the left, where a sheet does not start in its first column.
  std::vector<std::string> header_;
  Line line_;
  std::vector<std::string_view> cells_;
};

/// A cell for a CSV file that every reader, spreadsheets too, takes as text. `csv_plain` undoes it for a cell's text.
std::string csv_text(std::string_view text);
std::string_view csv_plain(std::string_view text);

}  // namespace tonewise::formats
