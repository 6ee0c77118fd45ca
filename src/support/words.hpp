#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tonewise {

std::string lower_case(std::string_view text);

/// Without the spaces, tabs and no-break spaces at either end.
std::string_view trimmed(std::string_view text);

/// The whole text as a number with a decimal point, or none. NaN and infinities count, so that callers can name them.
std::optional<double> parse_number(std::string_view text);

/// The user's text for a message: quoted, shortened, and with nothing that a terminal would obey.
std::string shown(std::string_view text);

/// As "did you mean 'x'?" if one of `valid` is near `word`, else a list of them.
std::string suggestion(std::string_view word, std::vector<std::string_view> const& valid);

}  // namespace tonewise
