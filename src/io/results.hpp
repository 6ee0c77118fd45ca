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

Node build_entry();

/// The fields of any command's result.json, with the format's version, the build, the input under `key`, and the
/// checksums of the files that were read.
Node with_provenance(std::string_view key, Node const& input, Reading const& reading,
                     std::vector<std::pair<std::string_view, Node>> fields);

inline Node with_provenance(Scenario const& scenario, std::vector<std::pair<std::string_view, Node>> fields) {
  return with_provenance("scenario", scenario.document, scenario.reading, std::move(fields));
}

/// The fields that every command gives for a line.
Node line_entry(Scenario const& scenario, std::size_t line, std::int64_t bits, double power_w);

/// The key under which this problem's bound is written.
char const* bound_key(Problem const& problem);

/// Each line's entry in result.json.
Node line_results(Scenario const& scenario, Solution const& solution);

/// The content of result.json.
Node result_document(Scenario const& scenario, Solution const& solution);

/// The content of tones.csv, from (tone, line) arrays.
std::string tones_csv(Scenario const& scenario, std::vector<int> const& bits, std::vector<double> const& power_w);

}  // namespace tonewise::io
