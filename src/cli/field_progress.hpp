#pragma once

#include <fmt/format.h>

#include <cmath>

#include "cli/progress.hpp"
#include "field/solver.hpp"

namespace tonewise::cli {

/// Makes a field solve report to the display, and obey Ctrl-C.
inline void watch(field::Settings& settings, ProgressDisplay& display, exec::Ranks& ranks) {
  catch_interrupts();
  settings.keep_going = [&display, &ranks, goal = settings.tolerance.value_or(1e-10)](int iterations, double residual) {
    if (display.due()) {
      display.show(std::log(residual) / std::log(goal),
                   fmt::format("iteration {}, residual {:.2g}", iterations, residual));
    }
    return !ranks.any(interrupt_requested());
  };
}

}  // namespace tonewise::cli
