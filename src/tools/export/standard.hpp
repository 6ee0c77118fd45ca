#pragma once

// The export for standard modems.

#include "tools/export/export.hpp"

namespace tonewise::tools {

/// A notch this deep is a radio notch, and its tones are switched off. The breakpoints follow a shallower one.
inline constexpr double radio_notch_dbm_hz = -80;

/// The line's power limit as equipment takes it, in tenths of a dBm. It is never over the line's budget.
int power_limit_tenths(Line const& line);

/// The scenario's upstream back-off in each of the line's bands above US0, or null where it has none. Throws InputError
/// if it is not the same throughout a band, since equipment takes one pair of a and b for each.
std::vector<plant::UpboBand const*> upbo_by_band(input::Scenario const& scenario, input::LineLayout const& line);

/// Throws InputError for what could not be written. It needs only an outline.
void check_exportable(input::Scenario const& scenario, ExportRequest const& request);

/// Fills in the result's `profiles` and `breakpoints`, for its `optimum`.
void choose_settings(input::Scenario const& scenario, ExportRequest const& request, device::Context const& context,
                     ExportResult& result);

}  // namespace tonewise::tools
