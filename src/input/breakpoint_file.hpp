#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/reading.hpp"
#include "plant/spectrum.hpp"

namespace tonewise::input {

/// PSD breakpoints by the name of a line or a group.
class BreakpointFile {
 public:
  /// None unless it is YAML, or delimited text with a `breakpoint` column.
  static std::optional<BreakpointFile> read(fs::path const& path);

  /// The line's own, or else its group's. Throws InputError if there are neither.
  plant::Breakpoints const& of(std::string const& line, std::string const& group) const;

  void add(std::string const& name, plant::Breakpoints breakpoints) {
    entries_.emplace_back(name, std::move(breakpoints));
  }
  std::string csv(plant::ToneGrid const& grid) const;
  Node document() const;

 private:
  void read_document(fs::path const& path);

  std::string name_;
  std::vector<std::pair<std::string, plant::Breakpoints>> entries_;
};

/// From a list of [Hz, dBm/Hz].
plant::Breakpoints read_breakpoint_list(Field const& field);

}  // namespace tonewise::input
