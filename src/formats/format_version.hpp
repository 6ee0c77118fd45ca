#pragma once

namespace tonewise::formats {

/// The version of the stored formats. Every result.json and every batch's journal carries it.
inline constexpr int format_version = 1;

}  // namespace tonewise::formats
