#pragma once

// The parts that the HTML pages about one scenario share.

#include <cstdint>
#include <string>
#include <vector>

#include "input/scenario/scenario.hpp"
#include "report/drawing/page.hpp"
#include "tonewise/solution.hpp"

namespace tonewise::report {

/// Starts a page whose title is the scenario's file and `what`.
Page begin_page(input::Scenario const& scenario, char const* what);

/// Ends the page with the scenario in full, and returns its HTML.
std::string end_page(Page& page, input::Scenario const& scenario);

/// Returns one figure of where the lines run, or none if the scenario gives no distances.
std::vector<std::string> layout_figure(input::Scenario const& scenario);

/// Adds the layout, and the lines' rates beside those with static spectra.
void add_binder(Page& page, input::Scenario const& scenario, Solution const& solution,
                std::vector<std::int64_t> const& static_bits);

/// Adds each line's PSD, bits and gains against frequency.
void add_lines(Page& page, input::Scenario const& scenario, Solution const& solution);

char const* objective_unit(Problem const& problem);

}  // namespace tonewise::report
