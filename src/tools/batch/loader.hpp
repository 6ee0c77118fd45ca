#pragma once

#include <map>
#include <string>

#include "tools/batch/record.hpp"

namespace tonewise::tools {

/// The most device memory that a small binder needs.
inline constexpr std::size_t most_small_bytes = std::size_t{64} << 20U;

/// Reads binders, with the checksums of their files.
class BinderLoader {
 public:
  /// A binder is small if it can do with one of this many equal shares of the device.
  BinderLoader(input::Study const& study, int shares) : study_(study), shares_(shares) {}

  BinderRun load(std::int64_t index);

 private:
  bool is_small(input::Scenario const& scenario) const;
  std::string const& source_line(fs::path const& file);

  input::Study const& study_;
  int shares_;
  std::map<fs::path, std::string> source_lines_;
};

}  // namespace tonewise::tools
