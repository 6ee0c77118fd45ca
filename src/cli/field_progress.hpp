#pragma once

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "cli/progress.hpp"
#include "field/solver.hpp"

namespace tonewise::cli {

/// Makes a field solve report to the display, and obey Ctrl-C.
inline void watch(field::Settings& settings, ProgressDisplay& display, device::Ranks const& ranks) {
  catch_interrupts();
  // The settings are copied for each of a cable's solvers, and the count of solves runs through them all.
  auto const counts = std::make_shared<std::array<int, 2>>(std::array{1, 0});
  settings.keep_going = [&display, &ranks, counts, goal = settings.tolerance.value_or(1e-10)](int iterations,
                                                                                              double residual) {
    auto& [solves, last_iterations] = *counts;
    solves += iterations <= std::exchange(last_iterations, iterations) ? 1 : 0;
    if (display.due()) {
      display.show(std::log(residual) / std::log(goal),
                   fmt::format("solve {}, iteration {}, residual {:.2g}", solves, iterations, residual));
    }
    return !ranks.any(interrupt_requested());
  };
}

}  // namespace tonewise::cli
