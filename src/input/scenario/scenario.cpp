#include "input/scenario/scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "input/scenario/coupling.hpp"
#include "input/scenario/lines.hpp"
#include "input/scenario/shaping.hpp"
#include "plant/profile.hpp"
#include "problem/limits.hpp"
#include "problem/names.hpp"

namespace tonewise::input {
namespace {

std::vector<std::string_view> const& scenario_keys() {
  static std::vector<std::string_view> const keys{
      "profile",   "direction", "tones",        "cable",     "fext_db",   "fext_offsets_db",
      "vectoring", "gap_db",    "noise_dbm_hz", "max_bits",  "power_dbm", "mask_dbm_hz",
      "notches",   "upbo",      "channel",      "objective", "solver",    "lines"};
  return keys;
}

/// Writes the profile's values wherever the scenario has none.
void apply_profile(Section const& top) {
  auto const name = top.find("profile");
  if (!name) return;
  plant::Profile const& profile = name->named(plant::profiles());
  auto const preset = [&](Section const& section, std::string_view key, Node value) {
    value.adopt(name->node().origin);
    section.get(key, std::move(value));
  };
  preset(top, "direction", Node::of_text(profile.direction == plant::Direction::down ? "down" : "up"));
  preset(top, "power_dbm", Node::of_number(profile.power_dbm));
  preset(top, "mask_dbm_hz", node_of(profile.mask_dbm_hz));
  preset(top, "max_bits", Node::of_number(profile.max_bits));
  Section const tones(top.get("tones", Node::of_map({})), {"ranges", "spacing_hz", "symbol_rate_hz"});
  Node ranges = Node::of_list({});
  for (auto const& [first, last] : profile.tone_ranges) {
    ranges.children.push_back(Node::of_list({Node::of_number(first), Node::of_number(last)}));
  }
  Node const* const channel = top.field().node().find("channel");
  if (channel == nullptr || channel->find("frequencies") == nullptr) preset(tones, "ranges", std::move(ranges));
  preset(tones, "spacing_hz", Node::of_number(profile.spacing_hz));
  preset(tones, "symbol_rate_hz", Node::of_number(profile.symbol_rate_hz));
}

Options read_options(Field const& field) {
  Section const keys(field, {"algorithm", "search", "tolerance", "time_limit_s", "precision", "memory_mb"});
  Options options;
  options.algorithm = keys.get("algorithm", "auto").named(algorithm_names).value;
  options.search = keys.get("search", "auto").named(search_names).value;
  options.tolerance = keys.get("tolerance", options.tolerance).number(0, 1);
  options.time_limit_s = keys.get("time_limit_s", options.time_limit_s).positive(HUGE_VAL);
  options.precision = keys.get("precision", "double").named(precision_names).value;
  auto const memory = keys.unless_auto("memory_mb");
  options.memory_mb = memory ? memory->positive(1e9) : 0;
  return options;
}

void back_off(Field const& bands, Scenario const& scenario, std::vector<double> const& gains,
              std::vector<LineEntry>& entries) {
  if (scenario.direction != plant::Direction::up) bands.fail("applies only with direction: up");
  std::size_t const lines = entries.size();
  for (std::size_t n = 0; n < lines; ++n) {
    std::vector<double> direct;
    for (std::size_t i = n * (lines + 1); i < gains.size(); i += lines * lines) direct.push_back(gains[i]);
    if (!entries[n].layout.fixed) apply_back_off(bands, scenario.grid, direct, entries[n].mask_w);
  }
}

/// Fixed lines become noise.
void assemble(std::vector<LineEntry> const& entries, std::vector<double> gains, Scenario& scenario) {
  Problem& problem = scenario.problem;
  problem.tones = scenario.grid.size();
  std::vector<std::size_t> own;
  std::vector<std::size_t> fixed;
  for (std::size_t n = 0; n < entries.size(); ++n) {
    if (entries[n].layout.fixed) {
      fixed.push_back(n);
    } else {
      own.push_back(n);
    }
  }
  for (std::size_t const n : own) problem.lines.push_back(entries[n].line);
  for (int k = 0; k < problem.tones; ++k) {
    for (std::size_t const n : own) {
      double const* const gains_to_line = &gains[(k * entries.size() + n) * entries.size()];
      problem.mask_w.push_back(entries[n].mask_w[k]);
      problem.noise_w.push_back(entries[n].noise_w[k]);
      for (std::size_t const m : fixed) problem.noise_w.back() += gains_to_line[m] * entries[m].mask_w[k];
      for (std::size_t i = 0; i < own.size() && !fixed.empty(); ++i) problem.gains.push_back(gains_to_line[own[i]]);
    }
  }
  if (fixed.empty()) {
    problem.gains = std::move(gains);
  } else {
    scenario.all_gains = std::move(gains);
  }
}

void order_keys(Node& document) {
  auto const place = [](Node const& node) {
    return std::find(scenario_keys().begin(), scenario_keys().end(), node.key);
  };
  std::sort(document.children.begin(), document.children.end(),
            [&](Node const& a, Node const& b) { return place(a) < place(b); });
}

}  // namespace

std::vector<LineLayout> Scenario::own_lines() const {
  std::vector<LineLayout> own;
  std::copy_if(layout.begin(), layout.end(), std::back_inserter(own),
               [](LineLayout const& line) { return !line.fixed; });
  return own;
}

Node read_document(fs::path const& path, std::vector<std::string> const& settings) {
  std::ifstream stream = open_input(path);
  Node document = formats::read_yaml(stream, path.string());
  if (document.kind == Node::Kind::null) throw InputError(path.string() + ": the file is empty");
  for (std::string const& setting : settings) formats::apply_setting(document, setting);
  return document;
}

Scenario read_scenario(Node document, fs::path const& path, FileFinder finder) {
  Scenario scenario;
  Reading& reading = scenario.reading = {path.parent_path(), {path}, {}, std::move(finder)};
  Section const top(Field(document, ""), scenario_keys());
  apply_profile(top);
  scenario.options = read_options(top.get("solver", Node::of_map({})));
  Field const objective = top.get("objective", "weighted-sum");
  scenario.direction =
      top.get("direction", "down").choice({"down", "up"}) == 0 ? plant::Direction::down : plant::Direction::up;
  double const fext_db = top.get("fext_db", -45).number(-1000, 0);

  std::optional<Channel> channel;
  if (auto const source = top.find("channel")) channel = read_channel(*source, reading);
  scenario.grid = read_tones(top.get("tones", Node::of_map({})), channel ? std::optional(channel->tones) : std::nullopt,
                             channel ? channel->frequencies_hz : std::vector<double>());
  CableShelf shelf(reading);
  std::vector<LineEntry> entries =
      read_lines(top, scenario.grid, channel ? std::optional(channel->lines) : std::nullopt, shelf, reading);
  plant::Binder binder{shelf.cables(), {}, scenario.direction, fext_db};
  for (LineEntry const& entry : entries) {
    scenario.layout.push_back(entry.layout);
    binder.loops.push_back(entry.layout.loop);
  }
  if (auto const offsets = top.find("fext_offsets_db")) {
    binder.offsets_db = read_offsets_db(*offsets, static_cast<int>(entries.size()), reading);
    if (channel)
      reading.warnings.push_back(offsets->describe("is part of the cable model, and unused with a channel file"));
  }
  std::vector<double> gains =
      channel ? std::move(channel->gains) : plant::binder_gains(binder, scenario.grid.frequencies_hz);
  if (auto const groups = top.find("vectoring")) apply_vectoring(*groups, scenario.layout, gains);
  if (auto const bands = top.find("upbo")) back_off(*bands, scenario, gains, entries);
  assemble(entries, std::move(gains), scenario);
  scenario.problem.objective = objective.named(objective_names).value;
  try {
    validate(scenario.problem);
  } catch (InputError const& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
  order_keys(document);
  scenario.document = std::move(document);
  return scenario;
}

}  // namespace tonewise::input
