#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "cli/progress.hpp"
#include "cli/world.hpp"
#include "device/ranks.hpp"
#include "device/runtime.hpp"
#include "formats/checksum.hpp"
#include "report/batch_results.hpp"
#include "support/duration.hpp"
#include "support/pipeline.hpp"
#include "tonewise/tonewise.hpp"
#include "tools/batch_folder.hpp"

namespace tonewise::cli {
namespace {

/// Reads binders, on the pipeline's first thread.
class BinderLoader {
 public:
  explicit BinderLoader(input::Study const& study) : study_(study) {}

  report::BinderRun load(std::int64_t index) {
    report::BinderRun run{index};
    try {
      input::Reading const& reading = run.scenario.emplace(study_.binder(index, run.values)).reading;
      for (std::string const& warning : reading.warnings) {
        if (warned_.size() < 20 && warned_.insert(warning).second) warn_from_any_rank(warning);
      }
      for (fs::path const& file : reading.files) {
        auto const [entry, is_new] = sources_.emplace(file, "");
        if (is_new)
          entry->second = fmt::format("{} {}\n", formats::sha256_of(file),
                                      fs::proximate(file, fs::absolute(study_.path()).parent_path()).string());
        run.sources += entry->second;
      }
    } catch (InputError const& error) {
      run.scenario.reset();
      run.error = error.what();
    }
    return run;
  }

 private:
  input::Study const& study_;
  std::map<fs::path, std::string> sources_;
  std::set<std::string> warned_;
};

void solve_binders(Arguments const& arguments, input::Study const& study, std::vector<std::int64_t> const& todo,
                   fs::path const& file) {
  formats::JournalWriter journal(file);
  BinderLoader loader(study);
  ProgressDisplay display(arguments.quiet);
  std::vector<report::BinderRun> ring(arguments.ring_depth);
  auto const load = [&](std::int64_t item, std::size_t slot) {
    ring[slot] = loader.load(todo[item]);
    return true;
  };
  auto const compute = [&](std::int64_t item, std::size_t slot) {
    report::BinderRun& run = ring[slot];
    if (interrupt_requested()) return false;
    if (!run.scenario) return true;
    Options options = run.scenario->options;
    options.cancelled = interrupt_requested;
    options.on_progress = [&](Progress const& /*unused*/) {
      if (!display.due()) return;
      double const done = static_cast<double>(item) / static_cast<double>(todo.size());
      display.show(done, item == 0 ? "the first binder"
                                   : fmt::format("{:.0f} % of the binders, about {} left", 100 * done,
                                                 describe_duration(display.elapsed_s() * (1 - done) / done)));
    };
    try {
      run.solution = solve(run.scenario->problem, options);
    } catch (std::logic_error const& error) {  // Bad input, or an answer that failed its check.
      run.error = error.what();
    }
    return !run.solution || run.solution->stop != Stop::cancelled;
  };
  auto const store = [&](std::int64_t /*item*/, std::size_t slot) {
    journal.append(record_of(study, std::exchange(ring[slot], {})));
    return true;
  };
  Pipeline::run(static_cast<std::int64_t>(todo.size()), ring.size(), load, compute, store);
  journal.sync();
}

/// Stands in for the output folder when there is none.
struct ScratchFolder {
  ~ScratchFolder() {
    std::error_code ignored;
    if (!path.empty()) fs::remove_all(path, ignored);
  }

  std::string path;
};

}  // namespace

ExitStatus batch_command(Arguments const& arguments) {
  input::Study const study(arguments.input, arguments.settings);
  ScratchFolder scratch;
  if (arguments.output.empty()) {
    if (arguments.resume || device::ranks().size > 1)
      throw InputError("batch needs -o DIR to resume, or to run on several ranks");
    scratch.path = fs::temp_directory_path() / "tonewise-XXXXXX";
    if (mkdtemp(scratch.path.data()) == nullptr)
      throw std::runtime_error("cannot make a temporary folder: give -o DIR");
  }
  check_writable(scratch.path + arguments.output);
  start_kokkos(arguments);
  catch_interrupts();
  tools::BatchFolder folder(scratch.path + arguments.output, study);
  std::vector<char> done = is_leader() ? folder.open(arguments.resume) : std::vector<char>(study.size());
  device::ranks().combine(done);

  // Each rank solves whole binders on its own.
  device::Ranks const world = std::exchange(device::ranks(), {});
  std::vector<std::int64_t> todo;
  for (std::int64_t index = 0, missing = 0; index < study.size(); ++index) {
    if (done[index] == 0 && world.owns(static_cast<int>(missing++))) todo.push_back(index);
  }
  solve_binders(arguments, study, todo, formats::Journal::file_of(folder.journal(), world.rank));
  device::ranks() = world;
  bool const stopped = device::ranks().any(interrupt_requested());
  if (!is_leader()) return answered;

  report::BatchResults const results(study, folder.journal());
  if (results.count_of("error") == study.size()) {
    folder.mark_complete();
    throw InputError(fmt::format("no binder could be solved. The first: {}", results.first_error()));
  }
  if (results.count_of("error") > 0)
    warn(fmt::format("{} binders failed. The first: {}", results.count_of("error"), results.first_error()));
  deliver(arguments, {fmt::format("{}\n{}\n", report::aligned(results.rows()), results.conclusion()),
                      [&] { return results.document(); },
                      {{"report.html", [&] { return results.report_html(); }}},
                      [&](StagedFiles& files) { results.stage_files(files, arguments.output); }});
  if (results.done() == study.size()) folder.mark_complete();
  if (results.done() < study.size() && !stopped)
    throw std::runtime_error("some ranks' records are missing: all ranks must see the same output folder");
  return results.done() < study.size() ? interrupted : answered;
}

}  // namespace tonewise::cli
