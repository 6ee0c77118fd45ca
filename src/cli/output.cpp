#include "cli/output.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <stdexcept>

#include "cli/earlier_result.hpp"
#include "cli/monitor.hpp"
#include "cli/world.hpp"
#include "input/reading.hpp"
#include "tools/evaluate.hpp"
#include "tools/solve.hpp"

namespace tonewise::cli {
namespace {

void write_files(report::Report const& report, std::string const& json, Arguments const& arguments) {
  fs::path const folder = arguments.output;
  StagedFiles files;
  for (auto const& [name, content] : report.files) {
    if (arguments.opened->has(folder / name)) input::refuse_to_write_over(folder / name);
    files.write(folder / name, content());
  }
  if (report.stage_large_files) report.stage_large_files(files, folder);
  files.write(folder / "result.json", json);
  files.commit([&] {
    if (auto const aside = set_earlier_result_aside(folder, files, *arguments.opened))
      print_warning(
          fmt::format("{} held a result with other files, which is now in {}", folder.string(), aside->string()));
  });
}

}  // namespace

void print(std::string const& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::runtime_error("the standard output cannot be written");
  }
}

void print_warning(std::string const& message) { fmt::print(stderr, "tonewise: warning: {}\n", message); }

void print_warnings(std::vector<std::string> const& messages, device::Ranks const& ranks) {
  if (!is_leader(ranks)) return;
  for (std::string const& message : messages) print_warning(message);
}

void deliver(report::Report const& report, Arguments const& arguments, device::Ranks const& ranks) {
  bool const writes = !arguments.output.empty();
  if (!is_leader(ranks)) {
    if (writes && report.send_share) report.send_share();
    return;
  }
  std::string const json = writes || arguments.json ? report.json() : "";
  std::string const& printed = arguments.json ? json : report.text;
  try {
    if (writes) write_files(report, json, arguments);
  } catch (std::exception const&) {
    print(printed);  // A full disk should not cost the user this too.
    throw;
  }
  print(printed);
}

ExitStatus exit_status(Solution const& solution) {
  if (solution.stop == Stop::cancelled) return interrupted;
  return tools::meets_targets(solution) ? answered : targets_not_met;
}

ExitStatus exit_status(Problem const& problem, Evaluation const& evaluation) {
  if (interrupt_requested()) return interrupted;
  return tools::misses_targets(problem, evaluation) ? targets_not_met : answered;
}

ExitStatus nothing_to_show(device::Ranks const& ranks) {
  if (is_leader(ranks)) fmt::print(stderr, "tonewise: interrupted: nothing was written\n");
  return interrupted;
}

}  // namespace tonewise::cli
