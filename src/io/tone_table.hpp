#pragma once

#include <string>
#include <vector>

#include "io/files.hpp"

namespace tonewise::io {

/// A row for each tone, with a number for each line or one for them all.
struct ToneTable {
  std::size_t columns;
  std::vector<double> values;
};

struct RowCount {
  std::size_t count;
  char const* of = "tones";
};

/// From an array file or delimited text, which may have a tone column. `shared` allows one column for all lines.
/// Columns headed by `names` are taken by name, and others by their order.
ToneTable read_tone_table(fs::path const& path, RowCount rows, std::size_t lines, bool shared,
                          std::vector<std::string> const& names = {});

}  // namespace tonewise::io
