#pragma once

#include <cstdint>
#include <vector>

#include "tone/model.hpp"

namespace tonewise::balance {

/// A loading for every tone, with its least powers, and each line's sums over the tones.
struct Allocation {
  explicit Allocation(tone::Model const& model) : Allocation(model.silence()) {}
  explicit Allocation(Loadings loadings);

  /// Replaces one tone's loading.
  void set(int tone, Bits const* bits, double const* power_w);
  void swap_lines(int tone, int a, int b);

  Loadings tones;
  Totals totals;
};

bool within_caps(tone::Model const& model, int tone, double const* power_w);
bool within_budget(Line const& line, double power_w);

}  // namespace tonewise::balance
