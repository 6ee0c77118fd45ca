#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "input/scenario/scenario.hpp"
#include "tonewise/solution.hpp"

namespace tonewise::report {

inline constexpr int format_version = 1;

/// Each line's bits per symbol with flat static spectra.
std::vector<std::int64_t> static_bits(Problem const& problem);

formats::Node build_entry();

/// The fields of any command's result.json, with the format's version, the build, the input under `key`, and the
/// checksums of the files that were read.
formats::Node with_provenance(std::string_view key, formats::Node const& input, input::Reading const& reading,
                              std::vector<std::pair<std::string_view, formats::Node>> fields);

inline formats::Node with_provenance(input::Scenario const& scenario,
                                     std::vector<std::pair<std::string_view, formats::Node>> fields) {
  return with_provenance("scenario", scenario.document, scenario.reading, std::move(fields));
}

/// The fields that every command gives for a line.
formats::Node line_entry(input::Scenario const& scenario, std::size_t line, std::int64_t bits, double power_w);

/// The key under which this problem's bound is written.
char const* bound_key(Problem const& problem);

/// Each line's entry in result.json.
formats::Node line_results(input::Scenario const& scenario, Solution const& solution);

/// The content of result.json.
formats::Node result_document(input::Scenario const& scenario, Solution const& solution);

/// The content of tones.csv, from (tone, line) arrays.
std::string tones_csv(input::Scenario const& scenario, std::vector<int> const& bits,
                      std::vector<double> const& power_w);

}  // namespace tonewise::report
