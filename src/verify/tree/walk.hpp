#pragma once

#include <atomic>
#include <cstdint>

#include "verify/claims.hpp"
#include "verify/dual.hpp"
#include "verify/proof_file.hpp"

namespace tonewise::verify {

struct TreeFinding {
  Finding finding;
  std::int64_t nodes;  ///< Those that had to be evaluated.
};

/// Checks that no tone of the tree is worth more than its bound. It searches nothing: it follows the stored splits, and
/// evaluates the stored multipliers. It gives up once `stop` is set.
TreeFinding check_tree(Problem const& problem, TonePrices const& prices, StoredTree const& tree,
                       std::atomic<bool> const& stop);

}  // namespace tonewise::verify
