#include "input/spectra_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/arrays/array_files.hpp"
#include "formats/text/table.hpp"
#include "input/scenario/directions.hpp"
#include "input/scenario/shaping.hpp"
#include "input/tone_table.hpp"
#include "problem/limits.hpp"
#include "problem/psd_levels.hpp"
#include "problem/spectra.hpp"
#include "support/words.hpp"

namespace tonewise::input {
namespace {

std::vector<std::string> line_names(Scenario const& scenario) {
  std::vector<std::string> names;
  for (Line const& line : scenario.problem.lines) names.push_back(line.name);
  return names;
}

struct Values {
  std::vector<double> values;
  std::string_view heading;  ///< Empty if the file has a column per line.
};

std::vector<double> read_tall_values(formats::Table& table, std::size_t value_column, Scenario const& scenario) {
  std::vector<std::string> const names = line_names(scenario);
  std::vector<int> const& indices = scenario.grid.indices;
  std::optional<std::size_t> const tone_column = table.column({"tone"});
  if (!tone_column) table.fail("the header has a line column, and needs a tone column too");
  std::size_t const line_column = table.column({"line"}).value_or(0);
  std::vector<double> values(indices.size() * names.size(), NAN);
  while (table.next()) {
    auto const name = std::find_if(names.begin(), names.end(), [&](std::string const& known) {
      return trimmed(known) == table.text(line_column) || trimmed(known) == formats::csv_plain(table.text(line_column));
    });
    if (name == names.end()) {
      table.fail(fmt::format("the scenario has no line {}: {}", shown(table.text(line_column)),
                             suggestion(table.text(line_column), {names.begin(), names.end()})));
    }
    double const tone = table.number(*tone_column);
    auto const index = std::lower_bound(indices.begin(), indices.end(), tone);
    if (index == indices.end() || *index != tone) table.fail(fmt::format("the scenario has no tone {}", tone));
    double& value = values[(index - indices.begin()) * names.size() + (name - names.begin())];
    if (!std::isnan(value)) table.fail(fmt::format("line {} has had a row for tone {} already", shown(*name), tone));
    value = table.number(value_column);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) {
      throw InputError(fmt::format("{}: line {} has no row for tone {}", table.name(), shown(names[i % names.size()]),
                                   indices[i / names.size()]));
    }
  }
  return values;
}

/// From the first of `headings` that the file has.
Values read_values(fs::path const& path, Scenario const& scenario, std::vector<std::string_view> const& headings) {
  if (!formats::is_array_file(path)) {
    std::ifstream stream = open_input(path);
    formats::Table table(stream, path.string());
    if (table.column({"line"})) {
      for (std::string_view const heading : headings) {
        if (auto const column = table.column({heading})) return {read_tall_values(table, *column, scenario), heading};
      }
      table.fail(fmt::format("the header needs a column {}", fmt::join(headings, " or ")));
    }
  }
  std::vector<std::string> const names = line_names(scenario);
  ToneTable table = read_tone_table(path, {scenario.grid.indices.size()}, names.size(), Columns::one_per_line);
  std::vector<double> values(table.values().size());
  for (std::size_t n = 0; n < names.size(); ++n) {
    std::vector<double> const column = table.of_line(n, names[n]);
    for (std::size_t k = 0; k < column.size(); ++k) values[k * names.size() + n] = column[k];
  }
  return {values, {}};
}

[[noreturn]] void refuse_value(fs::path const& path, Scenario const& scenario, std::size_t i, double value,
                               std::string const& need) {
  std::vector<Line> const& lines = scenario.problem.lines;
  throw InputError(fmt::format("{}: line {} has {} on tone {}, and needs {}", path.string(),
                               shown(lines[i % lines.size()].name), value, scenario.grid.indices[i / lines.size()],
                               need));
}

bool has_column(fs::path const& path, std::vector<std::string_view> const& headings) {
  if (formats::is_array_file(path)) return false;
  std::ifstream stream = open_input(path);
  formats::Table const table(stream, path.string());
  return table.column({"line"}) && std::any_of(headings.begin(), headings.end(), [&](std::string_view heading) {
           return table.column({heading}).has_value();
         });
}

std::vector<double> read_powers(fs::path const& path, Scenario const& scenario,
                                std::vector<std::string_view> const& headings) {
  auto [values, heading] = read_values(path, scenario, headings);
  // Watts are never negative, and no line sends 0 dBm/Hz.
  bool const in_db = heading.empty() ? values.front() < 0 : heading.find("power_w") == std::string_view::npos;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!(in_db ? values[i] < (heading.empty() ? 0 : 100) : values[i] >= 0 && values[i] < 1e20)) {
      refuse_value(path, scenario, i, values[i],
                   in_db ? "dBm/Hz under 0 like the other values, or -inf for no power"
                         : "watts, 0 or more, like the other values");
    }
    if (in_db) values[i] = scenario.grid.watts(values[i]);
  }
  return std::move(values);
}

/// A standard modem sends the most that it may, and cuts its highest tones down if that is over its budget.
std::vector<double> standard_powers_of(BreakpointFile const& file, Scenario const& scenario) {
  if (!scenario.standard_modem)
    throw InputError(
        fmt::format("{}: these are a standard modem's settings, so the scenario needs modem: standard", file.name()));
  std::vector<LineLayout> const lines = scenario.own_lines();
  Problem limits{scenario.problem.tones, scenario.problem.lines, {}, {}, own_caps_w(scenario)};
  for (std::size_t n = 0; n < lines.size(); ++n) {
    plant::LineSettings const& settings = file.of(lines[n].name, lines[n].group);
    plant::LineType const& type = lines[n].type.value();
    if (std::string const rule = plant::broken_rule(settings, type, scenario.direction); !rule.empty()) {
      throw InputError(fmt::format("{}: equipment would refuse the settings of {}: {} needs {} {}stream", file.name(),
                                   shown(lines[n].name), type.profile->name, rule, name_of(scenario.direction)));
    }
    std::vector<double> const ceiling = plant::ceiling_w(settings, type, scenario.direction, scenario.grid);
    for (std::size_t k = 0; k < ceiling.size(); ++k) {
      double& mask_w = limits.mask_w[k * lines.size() + n];
      mask_w = std::min(mask_w, ceiling[k]);
    }
  }
  return static_psd(limits);
}

}  // namespace

std::vector<double> powers_of(BreakpointFile const& file, Scenario const& scenario) {
  if (file.is_standard()) return standard_powers_of(file, scenario);
  std::vector<LineLayout> const lines = scenario.own_lines();
  ProfileGrid const equipment{{}, scenario.grid.watts(0)};
  std::vector<double> powers(scenario.problem.mask_w.size());
  for (std::size_t n = 0; n < lines.size(); ++n) {
    std::vector<double> const sent = scenario.grid.watts(file.of(lines[n].name, lines[n].group).mask_dbm_hz);
    for (std::size_t k = 0; k < sent.size(); ++k) {
      std::size_t const i = k * lines.size() + n;
      powers[i] = equipment.notched(scenario.problem.mask_w[i]) ? 0 : sent[k];
    }
  }
  return powers;
}

fs::path spectra_in(fs::path const& path, plant::Direction direction) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return path;
  fs::path const own = path / name_of(direction);
  fs::path const folder = fs::is_directory(own, ignored) ? own : path;
  bool const exported = fs::exists(folder / "breakpoints.yaml", ignored);
  if (exported == fs::exists(folder / "tones.csv", ignored)) {
    throw InputError(fmt::format("{}: this folder has {} breakpoints.yaml {} tones.csv: name the file that is meant",
                                 folder.string(), exported ? "both" : "neither", exported ? "and" : "nor"));
  }
  return folder / (exported ? "breakpoints.yaml" : "tones.csv");
}

Spectra read_spectra(fs::path const& path, Scenario const& scenario) {
  if (auto const breakpoints = BreakpointFile::read(path)) return {powers_of(*breakpoints, scenario), {}, true};
  std::vector<std::string_view> const on_wires{"power_w", "psd_dbm_hz", "psd"};
  std::vector<std::string_view> const of_symbols{"symbol_power_w"};
  if (!scenario.precoded() || !has_column(path, of_symbols)) return {read_powers(path, scenario, on_wires)};
  return {has_column(path, on_wires) ? read_powers(path, scenario, on_wires) : std::vector<double>(),
          read_powers(path, scenario, of_symbols)};
}

std::vector<double> read_column(fs::path const& path, Scenario const& scenario, std::string_view heading) {
  auto [values, found] = read_values(path, scenario, {heading});
  if (found.empty()) throw InputError(fmt::format("{}: the header needs a column line", path.string()));
  return std::move(values);
}

std::vector<int> read_bits(fs::path const& path, Scenario const& scenario) {
  std::vector<int> bits;
  for (double const value : read_values(path, scenario, {"bits"}).values) {
    if (!(value >= 0 && value <= most_bits && value == std::floor(value))) {
      refuse_value(path, scenario, bits.size(), value, fmt::format("a whole number of bits from 0 to {}", most_bits));
    }
    bits.push_back(static_cast<int>(value));
  }
  return bits;
}

}  // namespace tonewise::input
