#include "formats/measured/modem_dump.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "formats/measured/layouts.hpp"
#include "support/words.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::formats {
namespace {

struct ModemLayout {
  bool (*marks)(std::string_view);
  ModemDump (*read)(TextLines&);
};

/// A FRITZ!Box's report can quote its chip's own output, so it comes first.
constexpr std::array<ModemLayout, 5> modem_layouts{{{marks_fritzbox, read_fritzbox},
                                                    {marks_openwrt, read_openwrt},
                                                    {marks_broadcom, read_broadcom},
                                                    {marks_trendchip, read_trendchip},
                                                    {marks_lantiq, read_lantiq}}};

/// The place of the file's layout, or the number of layouts. A plain table is known by its first lines.
std::size_t recognise_modem(TextLines lines, bool whole_file) {
  constexpr int opening_lines = 8;
  std::size_t found = modem_layouts.size();
  int rows_of_numbers = 0;
  for (std::string line; found > 0 && lines.next(line);) {
    for (std::size_t i = 0; i < found; ++i) found = modem_layouts.at(i).marks(line) ? i : found;
    if (lines.line_number() > opening_lines && !whole_file) break;
    if (lines.line_number() > opening_lines) continue;
    rows_of_numbers += !line.empty() && line.find_first_not_of("0123456789+-.eE,; \t") == std::string::npos ? 1 : 0;
    if (2 * rows_of_numbers > opening_lines) break;
  }
  return found;
}

}  // namespace

void ModemDump::add(ModemTable table) {
  for (ModemTable const& known : tables) {
    if (known.measure != table.measure) continue;
    if (known.side == table.side || known.side == Side::both || table.side == Side::both) {
      throw InputError(fmt::format("{}: this is a second table of {}, after that at {}. Keep the one that is meant",
                                   table.place, measure_names.at(static_cast<std::size_t>(table.measure)),
                                   known.place));
    }
  }
  tables.push_back(std::move(table));
}

std::optional<ModemDump> read_modem_dump(std::istream& stream, std::string const& name) {
  bool const fits = static_cast<std::uintmax_t>(stream.seekg(0, std::ios::end).tellg()) <= most_dump_bytes;
  std::size_t const layout = recognise_modem({stream.seekg(0), name}, fits);
  stream.clear();
  stream.seekg(0);
  if (layout == modem_layouts.size()) return {};
  if (!fits) throw InputError(name + ": the file is larger than the limit of 64 MiB for a modem's dump");
  TextLines lines(stream, name);
  return modem_layouts.at(layout).read(lines);
}

double hlog_of_code(double code) { return code == no_hlog_code ? NAN : (60 - code) / 10; }
double qln_of_code(double code) { return code == no_qln_code ? NAN : -23 - code / 2; }

ModemTable table_at(TextLines const& lines, Measure measure, Side side) {
  return {measure, side, fmt::format("{}:{}", lines.name(), lines.line_number()), {}};
}

int whole_in(TextLines const& lines, std::string_view word, int most, int base) {
  int value = -1;
  auto const [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, base);
  if (error != std::errc() || end != word.data() + word.size() || value < 0 || value > most)
    lines.fail(fmt::format("{} must be a whole number from 0 to {}", shown(word), most));
  return value;
}

void append_value(TextLines const& lines, ModemTable& table, double value) {
  if (table.values.size() == most_dump_tones)
    lines.fail(fmt::format("the table has more values than the limit of {}", most_dump_tones));
  table.values.push_back(value);
}

void add_band(TextLines const& lines, ModemDump& dump, Side side, int first, int last) {
  constexpr std::size_t most_bands = 256;
  auto& bands = dump.bands.at(static_cast<std::size_t>(side));
  if (last < first || last > last_dump_tone || bands.size() == most_bands) {
    lines.fail(fmt::format("tones {} to {} are no band, or are past the limit of {} tones and {} bands", first, last,
                           most_dump_tones, most_bands));
  }
  if (last > 0) bands.emplace_back(first, last);
}

}  // namespace tonewise::formats
