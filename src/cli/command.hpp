#pragma once

#include <functional>
#include <string>
#include <vector>

#include "input/scenario/scenario.hpp"
#include "tonewise/solution.hpp"

namespace tonewise::cli {

enum ExitStatus : int { answered = 0, failed = 1, bad_input = 2, targets_not_met = 3, interrupted = 130 };

struct Arguments {
  std::string input;
  std::string output;
  std::vector<std::string> settings;
  std::vector<std::string> kokkos;
  std::string psd, bits;                ///< For evaluate.
  std::string x, y;                     ///< For region.
  std::vector<std::string> algorithms;  ///< For region and compare.
  int points = 20;
  int breakpoints = 0;  ///< For export; 0 for the direction's usual number.
  bool per_group = false;
  int ring_depth = 4;  ///< For batch.
  bool resume = false;
  bool json = false;
  bool quiet = false;
};

ExitStatus solve_command(Arguments const& arguments);
ExitStatus evaluate_command(Arguments const& arguments);
ExitStatus compare_command(Arguments const& arguments);
ExitStatus region_command(Arguments const& arguments);
ExitStatus export_command(Arguments const& arguments);
ExitStatus batch_command(Arguments const& arguments);
ExitStatus check_command(Arguments const& arguments);
ExitStatus channel_command(Arguments const& arguments);
ExitStatus cable_command(Arguments const& arguments);
ExitStatus poisson_command(Arguments const& arguments);
ExitStatus echo_command(Arguments const& arguments);

/// Also logs where the ranks run, if there are several.
void start_kokkos(Arguments const& arguments);

/// Reads the scenario and prints its warnings.
input::Scenario load_scenario(Arguments const& arguments);

/// The same for a command that will compute: also checks the output folder and the solver's plan, and starts Kokkos.
input::Scenario prepare_run(Arguments const& arguments);

/// For a command whose input is no scenario: reads the file, checks the output folder, and starts Kokkos.
formats::Node prepare_document(Arguments const& arguments);

/// OSB where it should finish, else `auto`.
Algorithm exact_if_quick(input::Scenario const& scenario);

/// Those of --algorithms, or else `usual`.
std::vector<Algorithm> chosen_algorithms(Arguments const& arguments, std::vector<Algorithm> usual);

/// Warns of the parts of the problem that the algorithm does not pursue.
void warn_of_ignored(Problem const& problem, Algorithm algorithm);

/// What a command has to say. The files are made only if they are asked for.
struct Output {
  std::string text;
  std::function<formats::Node()> result;
  std::vector<std::pair<char const*, std::function<std::string()>>> files;  ///< Beside result.json.
  std::function<void(StagedFiles&)> stage_large_files{};
};

/// Writes the files, all or none, and prints the text or the JSON.
void deliver(Arguments const& arguments, Output const& output);

void warn(std::string const& message);
void warn_from_any_rank(std::string const& message);

/// Like warn() and deliver(), it acts on the first rank only. Writes to stdout, and throws if that fails.
void print(std::string const& text);

ExitStatus exit_status(Solution const& solution);

/// Says that a run was interrupted before it had anything to write.
ExitStatus nothing_to_show();

}  // namespace tonewise::cli
