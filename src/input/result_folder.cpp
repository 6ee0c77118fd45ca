#include "input/result_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "formats/checksum.hpp"
#include "formats/format_version.hpp"
#include "input/spectra_file.hpp"
#include "problem/limits.hpp"
#include "problem/names.hpp"
#include "problem/shannon.hpp"

namespace tonewise::input {
namespace {

/// None if the key is absent or null. Keys that are not asked for are allowed, since later releases may add some.
std::optional<Field> stored_if_any(Field const& map, std::string const& key) {
  Node* const node = map.is_map() ? map.node().find(key) : nullptr;
  if (node == nullptr || node->kind == Node::Kind::null) return {};
  return Field(*node, map.path().empty() ? key : map.path() + "." + key);
}

Field stored(Field const& map, std::string const& key) {
  if (auto const field = stored_if_any(map, key)) return *field;
  map.fail(fmt::format("has no {}, so this is not a whole result of 'tonewise solve'", key));
}

double any_number(Field const& field) { return field.number(-HUGE_VAL, HUGE_VAL); }

std::optional<double> number_if_any(Field const& map, std::string const& key) {
  auto const field = stored_if_any(map, key);
  return field ? std::optional(any_number(*field)) : std::nullopt;
}

/// Finds the files that the solve read, by their checksums.
class InputFinder {
 public:
  InputFinder(Field const& checksums, fs::path folder, fs::path inputs)
      : folder_(std::move(folder)), inputs_(std::move(inputs)) {
    std::vector<Field> const entries = checksums.items("[{file: binder.yaml, sha256: 9709ec}]");
    for (Field const& entry : entries) sha256_[stored(entry, "file").text()] = stored(entry, "sha256").text();
    scenario_folder_ = fs::path(stored(entries.front(), "file").text()).parent_path();
  }

  fs::path operator()(Field const& field) {
    fs::path const name = field.text();
    if (auto const known = found_.find(name); known != found_.end()) return known->second;
    // A name that was typed after --set may have been found in the working folder, and not beside the scenario.
    auto entry = sha256_.find(scenario_folder_ / name);
    if (entry == sha256_.end()) entry = sha256_.find(name);
    if (entry == sha256_.end()) field.fail("has no entry in scenario.checksums");
    std::vector<fs::path> const places = places_of(name, entry->first);
    std::string changed;
    for (fs::path const& place : places) {
      if (!why_unreadable(place).empty()) continue;
      if (formats::sha256_of(place) == entry->second) return found_[name] = place;
      if (changed.empty()) changed = place.string();
    }
    field.fail(fmt::format("{}. Give the folder that has the solve's own copy with --inputs",
                           changed.empty()
                               ? fmt::format("is missing: the solve read it as {}", entry->first.string())
                               : fmt::format("has changed since the solve: {} has another SHA-256", changed)));
  }

 private:
  std::vector<fs::path> places_of(fs::path const& name, fs::path const& as_read) const {
    std::vector<fs::path> places;
    if (!inputs_.empty()) places = {inputs_ / name, inputs_ / name.filename()};
    places.insert(places.end(), {as_read, folder_ / name, folder_ / name.filename(), folder_ / ".." / as_read,
                                 folder_ / "../.." / as_read});
    return places;
  }

  fs::path folder_;
  fs::path inputs_;
  fs::path scenario_folder_;
  std::map<fs::path, std::string> sha256_;
  std::map<fs::path, fs::path> found_;
};

Scenario read_stored_scenario(Field const& field, fs::path const& path, fs::path const& inputs) {
  if (stored_if_any(field, "arrays"))
    field.fail("came from arrays, which a result does not hold. In Python, give tonewise.verify() the solution itself");
  InputFinder const finder(stored(field, "checksums"), path.parent_path(), inputs);
  Node document = field.node();
  auto const is_checksums = [](Node const& child) { return child.key == "checksums"; };
  document.children.erase(std::find_if(document.children.begin(), document.children.end(), is_checksums));
  return read_scenario(std::move(document), path, finder);
}

std::vector<verify::LineClaims> read_line_claims(Field const& field, Scenario const& scenario) {
  std::vector<Line> const& lines = scenario.problem.lines;
  std::vector<Field> const entries = field.items("[{name: far, bits_per_symbol: 571}]");
  if (entries.size() != lines.size()) {
    field.fail(fmt::format("has {} lines, and the scenario has {}", entries.size(), lines.size()));
  }
  std::vector<verify::LineClaims> claims;
  for (Field const& entry : entries) {
    std::string const& name = lines[claims.size()].name;
    if (stored(entry, "name").text() != name) stored(entry, "name").fail("is not the scenario's, which is " + name);
    auto const bits = [&](char const* key) {
      Field const own = stored(entry, key);
      return is_continuous(scenario.problem) ? own.number(0, most_target_bits)
                                             : static_cast<double>(own.whole(0, most_target_bits));
    };
    claims.push_back({bits("bits_per_symbol"), bits("target_bits_per_symbol"), any_number(stored(entry, "rate_mbps")),
                      any_number(stored(entry, "power_w")), stored(entry, "power_price").number(0, HUGE_VAL),
                      stored(entry, "rate_price").number(0, HUGE_VAL)});
    verify::LineClaims& line = claims.back();
    if (auto const meets = stored_if_any(entry, "meets_target")) line.meets_target = meets->flag();
    line.net_rate_mbps = number_if_any(entry, "net_rate_mbps");
    line.true_net_rate_mbps = scenario.sold_mbps(claims.size() - 1, line.bits_per_symbol);
  }
  return claims;
}

std::vector<verify::ConflictClaims> read_conflicts(Field const& field, std::size_t lines) {
  auto const prices = [lines](Field const& list) {
    std::vector<double> values;
    for (Field const& item : list.items("[0, 0.5], with a price for each line", lines, lines))
      values.push_back(item.number(0, HUGE_VAL));
    return values;
  };
  std::vector<verify::ConflictClaims> conflicts;
  for (Field const& entry : field.items("[{target_share_bound: 0.9}]", 0)) {
    conflicts.push_back({any_number(stored(entry, "target_share_bound")), prices(stored(entry, "power_price")),
                         prices(stored(entry, "rate_price")),
                         static_cast<std::size_t>(stored(entry, "proof_bytes").whole(0, most_target_bits))});
  }
  return conflicts;
}

verify::Claims read_claims(Field const& top, Scenario& scenario, fs::path const& tones_file) {
  bool const least = scenario.problem.objective == Objective::min_power;
  if (auto const other = stored_if_any(top, least ? "upper_bound" : "lower_bound")) {
    other->fail("is not a bound that the scenario's objective can have");
  }
  verify::Claims claims;
  claims.status = stored(top, "status").named(status_names).value;
  claims.objective = any_number(stored(top, "objective"));
  claims.bound = number_if_any(top, least ? "lower_bound" : "upper_bound");
  claims.rounded_bound = number_if_any(top, "rounded_bound");
  claims.gap = number_if_any(top, "gap");
  claims.target_share_bound = number_if_any(top, "target_share_bound");
  claims.lines = read_line_claims(stored(top, "lines"), scenario);
  if (auto const conflicts = stored_if_any(top, "conflicts"))
    claims.conflicts = read_conflicts(*conflicts, claims.lines.size());
  if (is_continuous(scenario.problem)) {
    claims.bits = read_column(tones_file, scenario, "bits");
  } else {
    std::vector<int> const whole = read_bits(tones_file, scenario);
    claims.bits.assign(whole.begin(), whole.end());
  }
  claims.power_w = read_column(tones_file, scenario, "power_w");
  if (scenario.has_symbols()) claims.symbol_power_w = read_column(tones_file, scenario, "symbol_power_w");
  claims.psd_w = read_column(tones_file, scenario, "psd_dbm_hz");
  for (double& level : claims.psd_w) level = scenario.grid.watts(level);
  claims.tolerance = scenario.options.tolerance;
  claims.mbps_per_bit = scenario.grid.mbps(1);
  claims.tone_numbers = scenario.grid.indices;
  return claims;
}

}  // namespace

ResultFolder read_result_folder(fs::path const& folder, fs::path const& inputs, Scenario const* known) {
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    throw InputError(
        fmt::format("{}: there is no such folder: give the one that 'tonewise solve -o DIR' wrote", folder.string()));
  }
  // JSON is a form of YAML, whose reader knows the line of each value.
  fs::path const path = folder / "result.json";
  Node document = read_document(path, {});
  Field const top(document, "");
  if (Field const version = stored(top, "format_version"); any_number(version) > formats::format_version) {
    version.fail("is of a later release than this one");
  }
  stored(top, "algorithm");  // No other command's result has this.
  ResultFolder result{
      folder, known != nullptr ? *known : read_stored_scenario(stored(top, "scenario"), path, inputs), {}, {}};
  result.claims = read_claims(top, result.scenario, folder / "tones.csv");
  if (auto const checksum = stored_if_any(top, "proof_sha256")) result.proof_sha256 = checksum->text();
  return result;
}

std::vector<fs::path> solved_folders(fs::path const& folder) {
  fs::path const path = folder / "result.json";
  if (!why_unreadable(path).empty()) return {folder};
  Node document = read_document(path, {});
  if (document.find("down") == nullptr) return {folder};
  std::vector<fs::path> folders;
  for (char const* const direction : {"down", "up"}) {
    fs::path const own = folders.emplace_back(folder / direction) / "result.json";
    Field const stated = stored(Field(document, ""), direction);
    if (formats::to_flow(stated.node()) != formats::to_flow(read_document(own, {})))
      stated.fail(fmt::format("is not what {} says, so one of them has changed", own.string()));
  }
  return folders;
}

}  // namespace tonewise::input
