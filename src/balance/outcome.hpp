#pragma once

#include <optional>

#include "balance/goal.hpp"

namespace tonewise::balance {

/// What an algorithm hands to the final check.
struct Outcome {
  Loadings tones;
  bool least_powers = true;      ///< False if the powers are the algorithm's own, and are to stand as they are.
  std::optional<Proof> proof{};  ///< Of the objective.
  /// That the lines with a rate price cannot all reach more than `score` of their targets, which is less than 1.
  std::optional<Proof> conflict{};
};

}  // namespace tonewise::balance
