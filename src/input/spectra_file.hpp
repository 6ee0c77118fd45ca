#pragma once

#include <vector>

#include "input/breakpoint_file.hpp"
#include "input/scenario/scenario.hpp"

namespace tonewise::input {

/// Powers from a file, as (tone, line). Either array may be empty, but not both.
struct Spectra {
  std::vector<double> power_w;
  std::vector<double> symbol_power_w{};  ///< Only for a scenario with a precoder.
  bool limits = false;                   ///< Whether they are breakpoints, which a precoder is scaled to keep under.
};

/// A file is returned as it is. For a folder of results, it is the direction's settings there, or else its tones.csv.
fs::path spectra_in(fs::path const& path, plant::Direction direction);

/// Both give (tone, line) arrays for the scenario's problem. The file has a row per tone and line with a header, as
/// tones.csv does, or a row per tone and a column per line. Powers may also be breakpoints, and bits a
/// modem's dump, which the line then keeps. Warnings are added to the scenario's.
Spectra read_spectra(fs::path const& path, Scenario& scenario);
std::vector<int> read_bits(fs::path const& path, Scenario& scenario);

/// The same for any one column of a tones.csv, with its numbers as they are.
std::vector<double> read_column(fs::path const& path, Scenario& scenario, std::string_view heading);

/// What equipment sends with these breakpoints. An ideal modem leaves off the tones whose mask is under its lowest
/// level.
std::vector<double> powers_of(BreakpointFile const& file, Scenario const& scenario);

}  // namespace tonewise::input
