#pragma once

#include "echo/ladder.hpp"

namespace tonewise::echo {

/// What is not given is chosen, for an error of about 2e-5 V.
struct Settings {
  std::optional<int> degree{};
  std::optional<double> element_m{};  ///< The longest.
  double longest_step_s = HUGE_VAL;
};

/// The size of one loop's run. Counts are doubles, so that a hopeless one can be described before it is refused.
struct Plan {
  int degree = 1;
  std::vector<double> elements;  ///< For each part.
  double total_elements = 0;
  double steps_per_sample = 1;
  std::array<std::vector<int>, 2> poles;  ///< By equation, those that any of the loop's cables has.
  /// The part whose elements or losses limit the step, unless the pulse does.
  std::optional<std::size_t> limiting_part;

  double steps(Pulse const& pulse) const { return steps_per_sample * pulse.samples(); }
  int branches() const { return static_cast<int>(poles[voltage].size() + poles[current].size()); }
  /// Of one Runge-Kutta stage on one node.
  double flops_per_node() const { return 4 * (degree + 1) + 30 + 11 * branches(); }
  double flops_per_sample() const { return 5 * steps_per_sample * total_elements * (degree + 1) * flops_per_node(); }
};

Plan make_plan(Loop const& loop, Ladders const& ladders, Pulse const& pulse, Settings const& settings);

}  // namespace tonewise::echo
