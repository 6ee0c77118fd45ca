#pragma once

#include <string>

#include "device/ranks.hpp"

namespace tonewise::device {

/// Why this rank cannot have that much more memory, as "needs 90 GB of memory, and 23 GB are free". Empty if it can.
std::string memory_shortage(double device_bytes, double host_bytes, Ranks const& ranks);

/// For host memory that has not been touched yet. Streaming through large pages misses the address cache far less.
void advise_large_pages(void* memory, std::size_t bytes);

}  // namespace tonewise::device
