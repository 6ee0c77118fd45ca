#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/yaml/field.hpp"
#include "support/files.hpp"

namespace tonewise::input {

// Every reader in this folder works on these.
using formats::Field;
using formats::Node;
using formats::Section;

/// Gives the path of the file that a field names, in place of the usual rule.
using FileFinder = std::function<fs::path(Field const&)>;

/// What reading one document has touched and noticed.
struct Reading {
  /// The readable file that `field` names, relative to `folder`, or failing that for a `--set` to the working
  /// folder. It is added to `files`.
  fs::path locate(Field const& field);

  fs::path folder;
  std::vector<fs::path> files;
  std::vector<std::string> warnings;
  FileFinder finder{};
};

/// Throws InputError if this file cannot be made, or is one that was read.
void check_output(Reading const& reading, fs::path const& path);

}  // namespace tonewise::input
