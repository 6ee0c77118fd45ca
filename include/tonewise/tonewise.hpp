#pragma once

#include "tonewise/options.hpp"
#include "tonewise/problem.hpp"
#include "tonewise/solution.hpp"

namespace tonewise {

/// Balances the spectra of a binder. Throws InputError for a problem or options that cannot be used.
///
/// Starts Kokkos unless the program already has. Kokkos serves one thread, so make every call from the same one.
Solution solve(Problem const& problem, Options const& options = {});

}  // namespace tonewise
