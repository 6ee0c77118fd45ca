#pragma once

#include <optional>

#include "support/files.hpp"

namespace tonewise::jobs {

/// If the folder has a result with files that the staged one does not replace, this moves that result to the subfolder
/// "earlier", so that two results are never side by side and neither is lost. Files that this run has read stay.
/// Returns that subfolder, if it has made one.
std::optional<fs::path> set_earlier_result_aside(fs::path const& folder, StagedFiles const& staged,
                                                 OpenedFiles const& read);

}  // namespace tonewise::jobs
