#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/text/table.hpp"

namespace tonewise::input {

/// What each column of a line list holds, and in what unit.
struct LineColumns {
  struct Measured {
    std::size_t column;
    std::optional<double> each;  ///< Metres, or Mbit/s. A target without it is in bits per symbol.
  };

  std::optional<std::size_t> name;
  std::optional<Measured> start, end, length;
  std::optional<Measured> target, down_target, up_target;
  /// The other keys of a line, whose cells are their values as they stand.
  std::vector<std::pair<std::size_t, std::string_view>> keys;
  std::size_t width = 0;
};

bool is_line_heading(formats::Heading const& heading);

/// The table is on its first row. Every column is used, is for people alone, or is named in an error or a warning.
LineColumns find_line_columns(formats::Table const& table, std::optional<double> metres_each,
                              std::vector<std::string>& warnings);

/// For a list whose lengths have no unit: warns if a title or comment above it has one.
void question_titles(formats::Table const& table, std::vector<std::string>& warnings);

}  // namespace tonewise::input
