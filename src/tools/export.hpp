#pragma once

#include "input/breakpoint_file.hpp"
#include "tonewise/solution.hpp"
#include "tools/evaluate.hpp"

namespace tonewise::tools {

struct ExportRequest {
  int breakpoints = 0;     ///< The most for each line; 0 stands for the direction's usual number.
  bool per_group = false;  ///< Whether the lines of a group share one profile.
};

struct ExportResult {
  bool misses_targets() const { return breaks(given, Violation::Kind::target); }

  input::BreakpointFile breakpoints;
  Solution optimum;  ///< The answer in which every tone has a power of its own.
  Evaluation given;  ///< What the breakpoints give.
  Evaluation flat;   ///< What static spectra give.
  double loss = 0;   ///< The share of the optimum's objective that the breakpoints give up.
};

/// Balances the spectra, and then chooses PSD breakpoints that a DSLAM can load. Every rank must call it.
ExportResult export_breakpoints(input::Scenario const& scenario, ExportRequest const& request,
                                device::Context const& context);

}  // namespace tonewise::tools
