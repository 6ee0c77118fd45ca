#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/scenario.hpp"
#include "tonewise/solution.hpp"

namespace tonewise::io {

inline constexpr int format_version = 1;

/// Each line's bits per symbol with flat static spectra.
std::vector<std::int64_t> static_bits(Problem const& problem);

/// Adds what made a result: the build, and the scenario with the checksums of the files that it read.
void add_provenance(Node& result, Scenario const& scenario);

/// The content of result.json.
Node result_document(Scenario const& scenario, Solution const& solution);

/// The content of tones.csv, from (tone, line) arrays.
std::string tones_csv(Scenario const& scenario, std::vector<int> const& bits, std::vector<double> const& power_w);

}  // namespace tonewise::io
