#pragma once

#include <new>
#include <optional>
#include <string>
#include <vector>

#include "formats/journal.hpp"
#include "input/study.hpp"
#include "tonewise/solution.hpp"

namespace tonewise::tools {

/// The status of a binder that could not be read or solved.
inline constexpr char const* error_status = "error";

/// One binder on its way through a batch. Without a solution, `error` says why.
struct BinderRun {
  std::int64_t index = 0;
  input::Study::Values values{};
  std::optional<input::Scenario> scenario{};
  std::optional<Solution> solution{};
  std::string error{};
  std::string sources{};  ///< As in formats::BinderRecord.
  bool small = false;     ///< Whether it may share the device with other binders.
};

/// The error of a binder for which the memory was lacking.
std::string memory_error(std::bad_alloc const& error);

/// Returns what the journal keeps of the binder, which includes its finished rows of results.csv.
formats::BinderRecord record_of(input::Study const& study, BinderRun const& run);

/// Returns the heading of those rows.
std::string heading_of_rows(input::Study const& study);

}  // namespace tonewise::tools
