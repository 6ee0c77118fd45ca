#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/array.hpp"
#include "io/files.hpp"

namespace tonewise::io {

/// Whether its first bytes or its extension make it a binary array file, and not delimited text.
bool is_array_file(fs::path const& path);

/// The array that `variable` names, or else the file's only one with at least `least_rank` axes. `key` is how the
/// user would name it.
Array read_array(fs::path const& path, std::optional<Field> const& variable, std::string const& key,
                 std::size_t least_rank);

struct NamedArray {
  std::string name;
  std::vector<std::size_t> shape;
  std::vector<double> const& values;  ///< The last axis is the fastest.
};

/// In the format of the extension. A .npy file takes only the first array.
void write_arrays(fs::path const& path, StagedFiles& files, std::vector<NamedArray> const& arrays);

}  // namespace tonewise::io
