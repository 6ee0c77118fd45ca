#pragma once

#include <string>
#include <vector>

#include "io/scenario.hpp"
#include "tonewise/solution.hpp"

namespace tonewise::cli {

enum ExitStatus : int { answered = 0, failed = 1, bad_input = 2, targets_not_met = 3, interrupted = 130 };

struct Arguments {
  std::string input;
  std::string output;
  std::vector<std::string> settings;
  std::vector<std::string> kokkos;
  bool json = false;
  bool quiet = false;
};

ExitStatus solve_command(Arguments const& arguments);
ExitStatus check_command(Arguments const& arguments);
ExitStatus channel_command(Arguments const& arguments);

/// Reads the scenario and prints its warnings.
io::Scenario load_scenario(Arguments const& arguments);

/// The same for a command that will compute: also checks the output folder and the solver's plan, and starts Kokkos.
io::Scenario prepare_run(Arguments const& arguments);

void warn(std::string const& message);

/// Writes to stdout, and throws if that fails.
void print(std::string const& text);

ExitStatus exit_status(Solution const& solution);

}  // namespace tonewise::cli
