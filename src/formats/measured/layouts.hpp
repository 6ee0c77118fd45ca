#pragma once

// Each make of modem has a test for a line that only its dumps hold, and a reader that starts at the file's first line.

#include <string_view>

#include "formats/measured/modem_dump.hpp"
#include "formats/text/text_lines.hpp"

namespace tonewise::formats {

bool marks_broadcom(std::string_view line);
bool marks_fritzbox(std::string_view line);
bool marks_lantiq(std::string_view line);
bool marks_openwrt(std::string_view line);
bool marks_trendchip(std::string_view line);

ModemDump read_broadcom(TextLines& lines);
ModemDump read_fritzbox(TextLines& lines);
ModemDump read_lantiq(TextLines& lines);
ModemDump read_openwrt(TextLines& lines);
ModemDump read_trendchip(TextLines& lines);

/// An empty table that begins at the current line.
ModemTable table_at(TextLines const& lines, Measure measure, Side side);

/// Throws InputError unless the word is a whole number from 0 to `most`.
int whole_in(TextLines const& lines, std::string_view word, int most, int base = 10);

/// Each throws InputError if the table or the list would pass the last tone that a dump can have.
void append_value(TextLines const& lines, ModemTable& table, double value);
void add_band(TextLines const& lines, ModemDump& dump, Side side, int first, int last);

inline constexpr int last_dump_tone = most_dump_tones - 1;
inline constexpr int most_dump_bits = 20;
inline constexpr int most_group_size = 64;

}  // namespace tonewise::formats
