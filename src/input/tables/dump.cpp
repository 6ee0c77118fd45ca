#include "input/tables/dump.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/arrays/array_files.hpp"
#include "input/scenario/directions.hpp"
#include "input/scenario/tones.hpp"
#include "input/tables/tone_rows.hpp"
#include "support/words.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::input {
namespace {

using formats::Measure;
using formats::ModemDump;
using formats::ModemTable;
using formats::Side;

/// TrendChip's VDSL modems are nearly all on profile 17a.
constexpr int usual_vdsl_tones = 4096;

Side side_of(plant::Direction direction) { return direction == plant::Direction::down ? Side::down : Side::up; }
char const* measure_name(Measure measure) { return formats::measure_names.at(static_cast<std::size_t>(measure)); }

plant::ToneRanges const& own_bands(ModemDump const& dump, plant::Direction direction) {
  return dump.bands.at(static_cast<std::size_t>(side_of(direction)));
}

ModemTable const* find_table(ModemDump const& dump, Measure measure, plant::Direction direction) {
  auto const found = std::find_if(dump.tables.begin(), dump.tables.end(), [&](ModemTable const& table) {
    return table.measure == measure && (table.side == Side::both || table.side == side_of(direction));
  });
  return found == dump.tables.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_dump(ModemDump const& dump, Measure measure, std::string const& name,
                              plant::Direction direction) {
  std::vector<std::string> held;
  for (ModemTable const& table : dump.tables)
    held.push_back(measure_name(table.measure) +
                   std::string(std::array{" down", " up", ""}.at(static_cast<std::size_t>(table.side))));
  throw InputError(fmt::format("{}: the dump has no {} for direction: {}. It has {}{}", name, measure_name(measure),
                               name_of(direction), held.empty() ? "no table" : fmt::format("{}", fmt::join(held, ", ")),
                               dump.failure.empty() ? "" : ", and " + dump.failure));
}

int covering_power_of_two(int last_tone) {
  int count = 1;
  while (count <= last_tone) count *= 2;
  return count;
}

int last_tone_of(plant::ToneRanges const& bands) {
  int last = 0;
  for (auto const& band : bands) last = std::max(last, band.second);
  return last;
}

int group_size_of(ModemTable const& table, ModemDump const& dump, plant::ToneRanges const& bands, int profile_tones,
                  Reading& reading) {
  int const groups = std::max(static_cast<int>(table.values.size()), 1);
  int size = table.group_size;
  if (table.grouping == ModemTable::Grouping::doubted) {
    // Only a full table can be one whose groups were miscounted.
    constexpr int most_groups = 512;
    int const last = bands.empty() ? (groups == most_groups ? profile_tones - 1 : 0) : last_tone_of(bands);
    while (groups * size <= last) size *= 2;
  }
  if (table.grouping != ModemTable::Grouping::spread) return size;
  int const last = std::max({last_tone_of(bands), last_tone_of(dump.bands[0]), last_tone_of(dump.bands[1])});
  int const tones = profile_tones > 0 ? profile_tones : (last > 0 ? covering_power_of_two(last) : usual_vdsl_tones);
  if (tones % groups != 0) {
    throw InputError(
        fmt::format("{}: the table's {} codes cannot be spread evenly over {} tones, so it is cut off or broken "
                    "by other lines",
                    table.place, groups, tones));
  }
  if (profile_tones == 0 && last == 0) {
    reading.warnings.push_back(
        fmt::format("{}: the dump does not say how many tones each code is for. It is taken as {}, as in "
                    "profile 17a: give a profile or bands to settle it",
                    table.place, tones / groups));
  }
  return tones / groups;
}

}  // namespace

std::optional<ModemDump> read_dump(fs::path const& path) {
  if (formats::is_array_file(path)) return {};
  std::ifstream stream = open_input(path);
  return formats::read_modem_dump(stream, path.string());
}

ModemDump read_dumps(Field const& field, Reading& reading) {
  ModemDump all;
  for (Field const& file : field.is_list() ? field.items("[Hlog.txt, QLN.txt]") : std::vector{field}) {
    std::optional<ModemDump> dump = read_dump(reading.locate(file));
    if (!dump) file.fail("is not a dump of a Broadcom, OpenWrt, Lantiq, FRITZ!Box or TrendChip modem");
    for (ModemTable& table : dump->tables) all.add(std::move(table));
    for (std::size_t side = 0; side < all.bands.size(); ++side) {
      if (!dump->bands.at(side).empty()) all.bands.at(side) = dump->bands.at(side);
    }
    if (!dump->failure.empty()) all.failure = dump->failure;
  }
  return all;
}

plant::ToneRanges read_bands(Field const& field, Reading& reading) {
  if (field.is_list()) return plant::ranges_of(read_ranges(field, 0));
  plant::ToneRanges bands = own_bands(read_dumps(field, reading), reading.binder.direction);
  if (bands.empty()) field.fail(fmt::format("has no bands for direction: {}", name_of(reading.binder.direction)));
  return bands;
}

bool has_table(ModemDump const& dump, Measure measure, plant::Direction direction) {
  return find_table(dump, measure, direction) != nullptr;
}

DumpRows rows_of(ModemDump const& dump, Measure measure, std::string const& name, DumpHints const& hints,
                 Reading& reading) {
  plant::Direction const direction = reading.binder.direction;
  ModemTable const* const table = find_table(dump, measure, direction);
  if (table == nullptr) refuse_dump(dump, measure, name, direction);
  plant::ToneRanges const& bands = own_bands(dump, direction).empty() ? hints.bands : own_bands(dump, direction);
  bool const two_way = table->side == Side::both;
  int const group_size = group_size_of(*table, dump, bands, hints.profile_tones, reading);
  DumpRows rows{{name, 0, two_way && bands.empty() ? RowLabels::Kind::two_way_dump : RowLabels::Kind::dump}, {}};
  for (int tone = 0; tone < static_cast<int>(std::min(table->values.size() * group_size, formats::most_dump_tones));
       ++tone) {
    double const value = table->values[tone / group_size];
    if (std::isnan(value) || (measure == Measure::bits && value == 0)) continue;
    if (two_way && !bands.empty() && !plant::contains(bands, tone)) continue;
    rows.labels.tones.push_back(tone);
    rows.values.push_back(value);
  }
  rows.labels.count = rows.values.size();
  if (rows.values.empty()) {
    throw InputError(fmt::format("{}: the table of {} has no data for direction: {}", table->place,
                                 measure_name(measure), name_of(direction)));
  }
  return rows;
}

std::vector<double> values_on(DumpRows rows, plant::ToneGrid const& grid, Reading& reading) {
  std::vector<double> values;
  for (RowPlace const& place : place_rows(std::move(rows.labels), grid, reading))
    values.push_back(place.row == RowPlace::no_data ? NAN : rows.values[place.row]);
  return values;
}

ModemBits bits_on(DumpRows rows, plant::ToneGrid const& grid, Reading& reading) {
  ModemBits bits;
  for (double const value : rows.values) bits.in_all += static_cast<int>(value);
  for (double const value : values_on(std::move(rows), grid, reading))
    bits.on_tones.push_back(std::isnan(value) ? 0 : static_cast<int>(value));
  return bits;
}

int tone_count(plant::Profile const& profile) {
  return covering_power_of_two(std::max(profile.down.span.second, profile.up.span.second));
}

void require_one_direction(std::string const& name, std::vector<int> const& tones, plant::ToneGrid const& grid,
                           Reading const& reading) {
  plant::Direction const direction = reading.binder.direction;
  auto const has_them_all = [&](plant::LineType const& type) {
    plant::ToneRanges const bands = type.bands(direction);
    return std::all_of(tones.begin(), tones.end(), [&](int tone) { return plant::contains(bands, tone); });
  };
  for (plant::Profile const& profile : plant::profiles()) {
    if (profile.spacing_hz != grid.spacing_hz) continue;
    if (profile.band_plans.empty() && has_them_all({&profile})) return;
    for (plant::BandPlan const& plan : plant::band_plans()) {
      if (std::count(profile.band_plans.begin(), profile.band_plans.end(), plan.name) == 0) continue;
      for (plant::Us0 const us0 : {plant::Us0::a, plant::Us0::b, plant::Us0::m}) {
        if (has_them_all({&profile, &plan, us0})) return;
      }
    }
  }
  throw InputError(
      fmt::format("{}: the dump has both directions in one table, and no band plan has all of {} in direction: "
                  "{}. Give a profile, or beside its file give bands: the modem's band plan, or ranges of tones",
                  name, describe_tones(tones), name_of(direction)));
}

}  // namespace tonewise::input
