#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tonewise {

std::string lower_case(std::string_view text);

/// Without the spaces, tabs and no-break spaces at either end.
std::string_view trimmed(std::string_view text);

bool ends_with(std::string_view text, std::string_view end);

/// The parts of the text between runs of these characters.
std::vector<std::string_view> words_of(std::string_view text, std::string_view between = " \t");

/// The whole text as a number with a decimal point, or none. NaN and infinities count, so that callers can name them.
std::optional<double> parse_number(std::string_view text);

/// The user's text for a message: quoted, shortened, and with nothing that a terminal would obey.
std::string shown(std::string_view text);

/// Rising numbers for a message, as "tone 66" or "tones 64 to 71, 80 and 90 to 99". Only the first few runs are named.
std::string describe_tones(std::vector<int> const& tones);

/// As "did you mean 'x'?" if one of `valid` is near `word`, else a list of them.
std::string suggestion(std::string_view word, std::vector<std::string_view> const& valid);

}  // namespace tonewise
