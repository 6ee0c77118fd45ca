#include "jobs/earlier_result.hpp"

#include <algorithm>
#include <array>

namespace tonewise::jobs {
namespace {

/// Every file that a command writes beside result.json, but for cable.yaml, which scenarios go on to name.
constexpr std::array result_names{"result.json", "report.html",  "tones.csv",     "modem_bits.csv",  "proof.bin",
                                  "compare.csv", "region.csv",   "bound.csv",     "breakpoints.csv", "breakpoints.yaml",
                                  "tr355.json",  "profiles.csv", "back_off.yaml", "results.csv",     "spectra.h5",
                                  "echo.csv",    "through.csv",  "echo.svg",      "field.svg",       "fields.h5"};

std::vector<fs::path> result_files_in(fs::path const& folder) {
  std::vector<fs::path> found;
  std::error_code absent;
  for (fs::path const part : {"", "down", "up"}) {
    if (!fs::is_regular_file(folder / part / result_names.front(), absent)) continue;
    for (char const* const name : result_names) {
      if (fs::is_regular_file(folder / part / name, absent)) found.push_back(part / name);
    }
  }
  return found;
}

}  // namespace

std::optional<fs::path> set_earlier_result_aside(fs::path const& folder, StagedFiles const& staged,
                                                 OpenedFiles const& read) {
  if (std::error_code absent; !fs::exists(folder / result_names.front(), absent)) return {};
  std::vector<fs::path> const names = result_files_in(folder);
  auto const is_left_over = [&](fs::path const& name) {
    return !staged.settles(folder / name) && !read.has(folder / name);
  };
  if (std::none_of(names.begin(), names.end(), is_left_over)) return {};
  fs::path const aside = folder / "earlier";
  fs::path target = aside;
  for (int number = 2; fs::exists(target); ++number) target = aside.string() + "-" + std::to_string(number);
  for (fs::path const& name : names) {
    fs::create_directories((target / name).parent_path());
    if (read.has(folder / name)) {
      fs::copy_file(folder / name, target / name);
    } else {
      fs::rename(folder / name, target / name);
    }
  }
  return target;
}

}  // namespace tonewise::jobs
