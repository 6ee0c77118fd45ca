#pragma once

#include <string>
#include <string_view>

#include "support/files.hpp"

namespace tonewise::formats {

std::string sha256_of(fs::path const& path);
std::string sha256_of_bytes(std::string_view bytes);

/// "absent" for a file that cannot be read.
std::string checksum_if_present(fs::path const& path);

}  // namespace tonewise::formats
