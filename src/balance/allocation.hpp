#pragma once

#include <cstdint>
#include <vector>

#include "tone/model.hpp"

namespace tonewise::balance {

/// Powers this far over a limit count as on it, and are clipped to it at the end. Without it, rounding alone would
/// decide whether a loading that needs exactly the budget is allowed.
inline constexpr double limit_slack = 1e-11;

struct Totals {
  std::vector<std::int64_t> bits;
  std::vector<double> power_w;
};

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
