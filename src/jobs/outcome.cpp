#include "jobs/outcome.hpp"

#include <fmt/format.h>

#include <set>

#include "input/scenario/directions.hpp"
#include "jobs/earlier_result.hpp"

namespace tonewise::jobs {

Outlines read_outlines(formats::Node const& document, fs::path const& path, device::Context const& context) {
  std::vector<std::optional<plant::Direction>> halves(1);
  if (input::has_both_directions(document)) halves = {plant::Direction::down, plant::Direction::up};
  Outlines outlines;
  for (std::optional<plant::Direction> const half : halves)
    outlines.push_back(input::read_outline(document, path, {}, formats::Phases::dropped, half));
  std::set<std::string> told;
  for (input::Scenario const& outline : outlines) {
    for (std::string const& warning : outline.reading.warnings) {
      if (told.insert(warning).second) context.warn(warning);
    }
  }
  return outlines;
}

void write_files(report::Report const& report, std::string const& json, fs::path const& folder, OpenedFiles const& read,
                 device::Context const& context) {
  StagedFiles files;
  for (auto const& [name, content] : report.files) {
    if (read.has(folder / name)) input::refuse_to_write_over(folder / name);
    files.write(folder / name, content());
  }
  if (report.stage_large_files) report.stage_large_files(files, folder);
  files.write(folder / "result.json", json);
  files.commit([&] {
    if (auto const aside = set_earlier_result_aside(folder, files, read))
      context.warn(
          fmt::format("{} held a result with other files, which is now in {}", folder.string(), aside->string()));
  });
}

}  // namespace tonewise::jobs
