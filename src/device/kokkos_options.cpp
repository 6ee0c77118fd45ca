#include "device/kokkos_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <regex>
#include <string_view>
#include <thread>

#include "support/words.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::device {
namespace {

struct Option {
  char const* name;
  char const* pattern;   ///< What may follow the name.
  char const* example;   ///< One such ending.
  char const* meaning;   ///< What the value must be.
  char const* variable;  ///< The variable that stands for the option, if it is read here.
};

constexpr char const* threads = "--kokkos-num-threads";
constexpr char const* gpu = "--kokkos-device-id";
constexpr char const* gpu_count = "--kokkos-num-devices";
constexpr char const* gpu_mapping = "--kokkos-map-device-id-by";
constexpr char const* no_warnings = "--kokkos-disable-warnings";
constexpr char const* a_switch = "(=(0|1|yes|no|true|false))?";

constexpr std::array<Option, 12> known_options{{
    {threads, "=0*[1-9][0-9]{0,8}", "=2", "the number of threads, from 1", "KOKKOS_NUM_THREADS"},
    {gpu, "=[0-9]{1,9}", "=0", "the number of a GPU, from 0", "KOKKOS_DEVICE_ID"},
    {gpu_mapping, "=(mpi_rank|random)", "=mpi_rank", "mpi_rank or random (Kokkos 3.7 on)", nullptr},
    {gpu_count, "=[1-9][0-9]{0,8}(,[0-9]{1,9})?", "=2", "the number of GPUs on a host (Kokkos 3)", nullptr},
    {"--kokkos-numa", "=[0-9]{1,9}", "=1", "the number of NUMA regions (Kokkos 3)", nullptr},
    {no_warnings, a_switch, "", "a switch for Kokkos' warnings", nullptr},
    {"--kokkos-print-configuration", a_switch, "", "a switch that prints the build (Kokkos 3.7 on)", nullptr},
    {"--kokkos-tune-internals", a_switch, "", "a switch that lets a tool tune Kokkos", nullptr},
    {"--kokkos-tools-libs", "=.+", "=FILE", "the library of a profiling tool", nullptr},
    {"--kokkos-tools-args", "=.*", "=TEXT", "the arguments of that tool", nullptr},
    {"--kokkos-tools-help", "", "", "a request for that tool's help", nullptr},
    {"--kokkos-help", "", "", "a request for this list", nullptr},
}};

/// Kokkos 3.7 renamed these. Users may write either name with any version.
struct Renaming {
  std::string_view before;
  std::string_view after;
  bool needed_before;  ///< Whether Kokkos 3.4 knows only the first name.
};
constexpr int renaming_version = 30700;
constexpr std::array<Renaming, 4> renamings{{{"--kokkos-threads", threads, true},
                                             {"--kokkos-tools-library", "--kokkos-tools-libs", true},
                                             {"--kokkos-device", gpu, false},
                                             {"--kokkos-ndevices", gpu_count, false}}};

/// Kokkos 3 overruns a table beyond this many threads.
constexpr unsigned threads_in_table = 512;

Option const& find_option(std::string_view name) {
  for (Renaming const& renaming : renamings) {
    if (name == renaming.before) name = renaming.after;
  }
  std::vector<std::string_view> names;
  for (Option const& option : known_options) {
    if (name == option.name) return option;
    names.emplace_back(option.name);
  }
  throw InputError(fmt::format("unknown option {}: {}", shown(name), suggestion(name, names)));
}

/// `ending` is what follows `source`, which is the name of the option or of its variable.
void check_value(Option const& option, std::string const& source, std::string const& ending) {
  if (!std::regex_match(ending, std::regex(option.pattern))) {
    throw InputError(
        fmt::format("{}: it is {}, written as {}{}", shown(source + ending), option.meaning, source, option.example));
  }
  unsigned const most_threads = std::max(threads_in_table, std::thread::hardware_concurrency());
  if (option.name == std::string_view(threads) && std::stoul(ending.substr(1)) > most_threads) {
    throw InputError(fmt::format("{}: there can be at most {} threads", shown(source + ending), most_threads));
  }
}

/// An argument's name, and the rest.
std::pair<std::string, std::string> split(std::string const& argument) {
  std::size_t const equals = std::min(argument.find('='), argument.size());
  return {argument.substr(0, equals), argument.substr(equals)};
}

bool is_set(char const* variable) { return std::getenv(variable) != nullptr; }

}  // namespace

void KokkosOptions::check(std::vector<std::string> const& arguments) {
  for (std::string const& argument : arguments) {
    auto const [name, ending] = split(argument);
    check_value(find_option(name), name, ending);
  }
}

KokkosOptions::KokkosOptions(std::vector<std::string> const& arguments) {
  check(arguments);
  for (std::string const& argument : arguments) {
    auto const [name, ending] = split(argument);
    settings_[find_option(name).name] = {ending, name};
  }
  for (Option const& option : known_options) {
    char const* const value = option.variable == nullptr ? nullptr : std::getenv(option.variable);
    if (value == nullptr || settings_.count(option.name) > 0) continue;
    Setting const setting{std::string("=") + value, option.variable};
    check_value(option, setting.source, setting.value);
    settings_[option.name] = setting;
  }
  // Kokkos warns on stdout unless threads are bound, and binding is the user's choice.
  if (!is_set("KOKKOS_DISABLE_WARNINGS")) settings_.emplace(no_warnings, Setting{});
}

std::string KokkosOptions::help() {
  std::string text;
  for (Option const& option : known_options) {
    text += fmt::format("  {:<36}{}\n", std::string(option.name) + option.example, option.meaning);
  }
  return text;
}

void KokkosOptions::choose_gpu(int gpus, Ranks const& ranks) {
  if (gpus == 0) return;
  if (auto const chosen = settings_.find(gpu); chosen != settings_.end()) {
    auto const& [value, source] = chosen->second;
    if (std::stoi(value.substr(1)) < gpus) return;
    throw InputError(fmt::format("{}: the GPUs here are numbered from 0 to {}", shown(source + value), gpus - 1));
  }
  bool const mapped = settings_.count(gpu_mapping) + settings_.count(gpu_count) > 0 ||
                      is_set("KOKKOS_MAP_DEVICE_ID_BY") || is_set("KOKKOS_NUM_DEVICES") ||
                      is_set("KOKKOS_RAND_DEVICES") || is_set("KOKKOS_VISIBLE_DEVICES");
  if (ranks.size > 1 && !mapped) settings_[gpu] = {fmt::format("={}", ranks.rank_on_host % gpus), gpu};
}

std::vector<std::string> KokkosOptions::command_line(int kokkos_version) const {
  std::vector<std::string> words{"tonewise"};
  for (auto const& [name, setting] : settings_) {
    std::string spelling = name;
    for (Renaming const& renaming : renamings) {
      if (kokkos_version < renaming_version && renaming.needed_before && name == renaming.after) {
        spelling = renaming.before;
      }
    }
    words.push_back(spelling + setting.value);
  }
  return words;
}

void KokkosOptions::clear_overridden_variables() const {
  for (auto const& [name, setting] : settings_) {
    char const* const variable = find_option(name).variable;
    if (variable != nullptr && setting.source != variable) unsetenv(variable);
  }
}

std::string spell_kokkos_version(int kokkos_version) {
  constexpr int first_unpadded_major = 5;
  int const major = kokkos_version / 10000;
  return fmt::format("{}.{}.{:0{}}", major, kokkos_version / 100 % 100, kokkos_version % 100,
                     major < first_unpadded_major ? 2 : 1);
}

bool gpu_is_required() {
  char const* const value = std::getenv("TONEWISE_REQUIRE_GPU");
  return value != nullptr && *value != '\0' && std::string_view(value) != "0";
}

}  // namespace tonewise::device
