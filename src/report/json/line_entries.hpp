#pragma once

// What the JSON results of several tools say of each line.

#include <vector>

#include "input/scenario/scenario.hpp"
#include "report/json/document.hpp"
#include "tools/outlook.hpp"

namespace tonewise::report {

inline char const* bound_key(Problem const& problem) {
  return problem.objective == Objective::min_power ? "lower_bound" : "upper_bound";
}

std::string with_scenario(Json const& fields, input::Scenario const& scenario, device::Ranks const& ranks);

/// Returns the fields that every tool gives for a line.
Json line_entry(input::Scenario const& scenario, std::size_t line, double bits, double power_w);

/// Gives the entry `prefix` + "rate_mbps", and with a standard modem the net rate too.
void put_rate(Json& entry, std::string const& prefix, input::Scenario const& scenario, std::size_t line, double bits);

/// The usual percentiles of these rising values, by their percents.
Json percentiles_of(std::vector<double> const& sorted);

/// Adds the margins at the targets, and why lines miss.
void add_outlook(input::Scenario const& scenario, std::vector<tools::LineOutlook> const& outlook, Json& lines);

}  // namespace tonewise::report
