#pragma once

#include <string>
#include <vector>

namespace tonewise::exec {

/// Starts Kokkos with the given --kokkos-* arguments, unless it runs already, and stops it when the program ends.
void start(std::vector<std::string> const& arguments = {});

// These three need no running Kokkos, and so no device.
std::string backend_name();
std::string kokkos_version();
bool backend_is_gpu();

int thread_count();

}  // namespace tonewise::exec
