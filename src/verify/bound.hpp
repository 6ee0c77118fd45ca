#pragma once

#include <optional>
#include <string_view>

#include "tonewise/problem.hpp"
#include "verify/claims.hpp"
#include "verify/jobs.hpp"

namespace tonewise::verify {

/// Proves the claims' `target_share_bound` if they have one, and else their `bound`. `proof` is the content of
/// proof.bin. Without it, every tone is searched, starting from the claims' own loading.
Finding check_bound(Problem const& problem, Claims const& claims, std::optional<std::string_view> proof,
                    Effort const& effort);

}  // namespace tonewise::verify
