#pragma once

// A modem's dump as a scenario uses it: in one direction, and tone by tone.

#include <optional>
#include <vector>

#include "formats/measured/modem_dump.hpp"
#include "input/reading.hpp"
#include "plant/profile.hpp"

namespace tonewise::input {

/// None if the file is no dump.
std::optional<formats::ModemDump> read_dump(fs::path const& path);

/// One line's dump from the file or the list of files that `field` names. Each must be a dump.
formats::ModemDump read_dumps(Field const& field, Reading& reading);

/// A `bands` key: the ranges of tones in the scenario's direction, or a dump that has them.
plant::ToneRanges read_bands(Field const& field, Reading& reading);

bool has_table(formats::ModemDump const& dump, formats::Measure measure, plant::Direction direction);

/// What is known of a dump's line from elsewhere.
struct DumpHints {
  plant::ToneRanges bands{};  ///< Of the scenario's direction, for a dump that has none.
  int profile_tones = 0;      ///< 0 without a profile.
};

struct DumpRows {
  RowLabels labels;
  std::vector<double> values;  ///< For each of those tones.
};

/// The tones that have data in the scenario's direction. For bits, those are the tones that carry any.
DumpRows rows_of(formats::ModemDump const& dump, formats::Measure measure, std::string const& name,
                 DumpHints const& hints, Reading& reading);

/// The same as a value for each of the grid's tones, with NaN for no data.
std::vector<double> values_on(DumpRows rows, plant::ToneGrid const& grid, Reading& reading);

/// A modem's own bit table.
struct ModemBits {
  std::vector<int> on_tones;  ///< On each of the scenario's.
  std::int64_t in_all = 0;    ///< With the dump's other tones of the direction.
};

ModemBits bits_on(DumpRows rows, plant::ToneGrid const& grid, Reading& reading);

/// The number of tones in both directions of a profile, as a modem counts them.
int tone_count(plant::Profile const& profile);

/// Throws InputError unless some standard band plan has all these tones in the scenario's direction.
void require_one_direction(std::string const& name, std::vector<int> const& tones, plant::ToneGrid const& grid,
                           Reading const& reading);

}  // namespace tonewise::input
