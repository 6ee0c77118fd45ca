#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <utility>

#include "formats/text/table.hpp"
#include "input/scenario/channel.hpp"
#include "problem/limits.hpp"
#include "support/words.hpp"

namespace tonewise::input {
namespace {

bool is_whole(double value) { return value == std::floor(value) && std::abs(value) < 1e15; }

double gain_in(formats::Table const& table, std::size_t cell, GainUnits const& units) {
  double const value = table.number(cell);
  if (auto const gain = units.to_power(value)) return *gain;
  table.fail(fmt::format("column {} ({}) {}", cell + 1, value, units.why_not(value)));
}

void check_size_at(formats::Table const& table, std::size_t tones, std::size_t lines) {
  try {
    check_size(static_cast<std::int64_t>(tones), static_cast<std::int64_t>(lines));
  } catch (InputError const& error) {
    table.fail(error.what());
  }
}

/// Gives the blocks back as it goes, so that the values are never held twice.
std::vector<double> drain(std::deque<double>& values) {
  std::vector<double> result;
  result.reserve(values.size());
  for (; !values.empty(); values.pop_front()) result.push_back(values.front());
  return result;
}

/// How many columns come before the gains: none, a label, or with a header a tone and its frequency.
std::size_t label_columns(formats::Table const& table) {
  auto const side = static_cast<std::size_t>(std::sqrt(static_cast<double>(table.size())));
  std::size_t const labels = table.size() - side * side;
  if (labels > 2 || (labels == 2 && table.header().empty())) {
    table.fail(
        fmt::format("the row has {} values, but N lines need N x N gains after an optional tone column: {} or {}",
                    table.size(), side * side, (side + 1) * (side + 1)));
  }
  if (labels == 0 && table.column({"tone", "frequency", "frequency_hz"})) {
    table.fail(
        fmt::format("besides the tone, the row has {} values, which is not N x N gains for any N", table.size() - 1));
  }
  for (char const* const heading : {"tone", "frequency", "frequency_hz"}) {
    if (table.column({heading}).value_or(0) >= std::max<std::size_t>(labels, 1))
      table.fail(fmt::format("the {} column must come before the gains", heading));
  }
  return labels;
}

/// Whether a row of four could be a tone, a receiver, a transmitter and a gain.
bool could_be_tall(formats::Table const& table) {
  auto const line = [&](std::size_t i) {
    return is_whole(table.number(i)) && table.number(i) >= 0 && table.number(i) <= most_lines;
  };
  return table.size() == 4 && is_whole(table.number(0)) && table.number(0) >= 0 && line(1) && line(2);
}

/// The table is on its first row.
Channel read_wide(formats::Table& table, TextChannelRules const& rules) {
  std::size_t const width = table.size();
  std::size_t const labels = label_columns(table);
  auto const lines = static_cast<std::size_t>(std::sqrt(static_cast<double>(width)));
  std::optional<std::size_t> const frequency = table.column({lower_case(rules.frequency_column)});
  bool const wants_frequency = !rules.frequency_column.empty();
  if (wants_frequency && frequency.value_or(labels) >= labels) {
    table.fail(fmt::format("channel.frequencies names the column {}, which is not among those before the gains",
                           shown(rules.frequency_column)));
  }
  bool counts_columns = width >= 4 && table.header().empty();
  for (std::size_t i = 0; i < width; ++i) counts_columns = counts_columns && table.text(i) == std::to_string(i);
  if (counts_columns && rules.layout == TextLayout::unstated) {
    table.fail(
        "this row could be gains or the columns' numbers. Put # before it, or set channel.layout: wide if it is gains");
  }

  Channel channel{0, static_cast<int>(lines), {}, {}};
  std::deque<double> gains;
  bool tall_so_far = rules.layout == TextLayout::unstated && table.header().empty();
  bool any_crosstalk = false;
  // In one column with decimal commas, the whole parts would pass for labels.
  bool const labels_doubtful =
      width == 2 && table.delimiter() == ',' && rules.layout == TextLayout::unstated && table.header().empty();
  double label = -HUGE_VAL;
  do {
    if (table.size() != width)
      table.fail(fmt::format("the row has {} values, and the first row has {}", table.size(), width));
    check_size_at(table, ++channel.tones, lines);
    tall_so_far = tall_so_far && could_be_tall(table);
    any_crosstalk = any_crosstalk || (tall_so_far && table.number(1) + table.number(2) > 0);
    if (tall_so_far && any_crosstalk && channel.tones >= 64) break;
    for (std::size_t i = 0; i < labels; ++i) table.number(i);  // A word here would be a total or a stray header.
    if (labels_doubtful && std::exchange(label, table.number(0)) >= table.number(0)) {
      table.fail(
          "the rows could be 'tone,gain' or gains with a decimal comma. Use a decimal point, or set channel.layout: "
          "wide");
    }
    if (wants_frequency) channel.frequencies_hz.push_back(table.number(frequency.value_or(0)));
    for (std::size_t i = labels; i < width; ++i) gains.push_back(gain_in(table, i, rules.units));
  } while (table.next());
  if (tall_so_far && any_crosstalk && channel.tones >= 4) {
    throw InputError(table.name() +
                     ": the four columns could be two lines' gains, or tone, receiver, transmitter and gain. "
                     "Set channel.layout to wide or long");
  }
  channel.gains = drain(gains);
  return channel;
}

struct TallColumns {
  std::size_t tone = 0, receiver = 1, transmitter = 2, gain = 3;
};

std::optional<TallColumns> tall_columns(formats::Table const& table) {
  auto const receiver = table.column({"receiver", "rx", "victim"});
  auto const transmitter = table.column({"transmitter", "tx", "disturber"});
  if (!receiver || !transmitter) return {};
  auto const tone = table.column({"tone", "k", "frequency_hz", "frequency"});
  auto const gain = table.column({"gain", "gain_db", "value", "h"});
  if (!tone || !gain) table.fail("with columns for receiver and transmitter, the header needs 'tone' and 'gain' too");
  return TallColumns{*tone, *receiver, *transmitter, *gain};
}

/// One tone's gains in an order that stays as it is when more lines turn up: shell by shell from the corner.
std::size_t shell_index(std::size_t receiver, std::size_t transmitter) {
  return receiver >= transmitter ? receiver * receiver + transmitter
                                 : transmitter * transmitter + transmitter + 1 + receiver;
}

/// Lines are numbered from 0 or from 1. Crosstalk that is left out is 0, but every direct gain must be there.
Channel read_tall(formats::Table& table, TallColumns const& columns, TextChannelRules const& rules,
                  std::vector<std::string>& warnings) {
  constexpr double absent = -1;
  std::map<double, std::vector<double>> tones;
  std::size_t first = SIZE_MAX;
  std::size_t last = 0;
  std::size_t count = 0;
  std::size_t const width = std::max(table.header().size(), std::size_t{4});
  auto const line_in = [&](std::size_t cell) {
    double const line = table.number(cell);
    if (!is_whole(line) || line < 0 || line > most_lines) {
      table.fail(fmt::format("column {} ({}) must number a line, from 0 or 1 up to the limit of {}", cell + 1, line,
                             most_lines));
    }
    first = std::min(first, static_cast<std::size_t>(line));
    last = std::max(last, static_cast<std::size_t>(line));
    return static_cast<std::size_t>(line);
  };
  do {
    if (table.size() > width) table.fail(fmt::format("the row has {} values, and should have {}", table.size(), width));
    std::size_t const at = shell_index(line_in(columns.receiver), line_in(columns.transmitter));
    std::vector<double>& gains = tones[table.number(columns.tone)];
    check_size_at(table, tones.size(), last + (first == 0 ? 1 : 0));
    if (at >= gains.size()) {
      gains.reserve((last + 1) * (last + 1));
      gains.resize((last + 1) * (last + 1), absent);
    }
    if (gains[at] != absent) table.fail("this tone, receiver and transmitter have had a gain already");
    gains[at] = gain_in(table, columns.gain, rules.units);
    ++count;
  } while (table.next());

  first = std::min<std::size_t>(first, 1);
  Channel channel{static_cast<int>(tones.size()), static_cast<int>(last + 1 - first), {}, {}};
  channel.gains.reserve(tones.size() * channel.lines * channel.lines);
  for (auto& [label, gains] : tones) {
    gains.resize((last + 1) * (last + 1), absent);
    for (std::size_t n = first; n <= last; ++n) {
      if (gains[shell_index(n, n)] == absent) {
        throw InputError(fmt::format("{}: tone {} has no direct gain for line {}", table.name(), label, n));
      }
      for (std::size_t m = first; m <= last; ++m) channel.gains.push_back(std::max(gains[shell_index(n, m)], 0.0));
    }
    if (!rules.frequency_column.empty()) channel.frequencies_hz.push_back(label);
    gains = std::vector<double>();
  }
  if (count < channel.gains.size()) {
    warnings.push_back(fmt::format("{}: {} of the {} gains are left out, and taken as no crosstalk", table.name(),
                                   channel.gains.size() - count, channel.gains.size()));
  }
  return channel;
}

}  // namespace

Channel read_text_channel(std::istream& stream, std::string const& name, TextChannelRules const& rules,
                          std::vector<std::string>& warnings) {
  formats::Table table(stream, name);
  if (!table.next()) table.fail("the file holds no gains");
  std::optional<TallColumns> const named = rules.layout == TextLayout::wide ? std::nullopt : tall_columns(table);
  if (!named && rules.layout != TextLayout::tall) return read_wide(table, rules);
  TallColumns const columns = named.value_or(TallColumns{});
  if (!rules.frequency_column.empty() && table.column({lower_case(rules.frequency_column)}) != columns.tone) {
    table.fail("in the long layout, channel.frequencies must name the column that tells the tones apart");
  }
  return read_tall(table, columns, rules, warnings);
}

}  // namespace tonewise::input
