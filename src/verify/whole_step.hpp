#pragma once

// When power is free and the bit prices are whole multiples of one step, so is every loading's value.

#include <optional>

#include "verify/dual.hpp"

namespace tonewise::verify {

/// Each bit price is a whole number of steps, and each of its steps is worth between these two.
struct WholeStep {
  /// The most that a loading can be worth, if it is worth no more than `bound`.
  double round_down(double bound) const;

  double least;
  double most;
};

std::optional<WholeStep> find_whole_step(TonePrices const& prices);

}  // namespace tonewise::verify
