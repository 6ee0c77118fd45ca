#include "tools/batch/solving.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <utility>

#include "balance/solver.hpp"
#include "formats/checksum.hpp"
#include "support/duration.hpp"
#include "support/pipeline.hpp"
#include "tools/batch/record.hpp"

namespace tonewise::tools {
namespace {

constexpr std::size_t most_warnings = 20;

/// Reads binders, and takes the checksum of each file that they name only once.
class BinderLoader {
 public:
  explicit BinderLoader(input::Study const& study) : study_(study) {}

  BinderRun load(std::int64_t index) {
    BinderRun run{index};
    try {
      run.scenario = study_.binder(index, run.values);
      for (fs::path const& file : run.scenario->reading.files) run.sources += source_line(file);
    } catch (InputError const& error) {
      run.scenario.reset();
      run.error = error.what();
    }
    return run;
  }

 private:
  std::string const& source_line(fs::path const& file) {
    auto const [entry, is_new] = source_lines_.emplace(file, "");
    if (is_new) {
      fs::path const relative = fs::proximate(file, fs::absolute(study_.path()).parent_path());
      entry->second = fmt::format("{} {}\n", formats::sha256_of(file), relative.string());
    }
    return entry->second;
  }

  input::Study const& study_;
  std::map<fs::path, std::string> source_lines_;
};

/// Returns the context for one binder's solve, which reports the whole batch's progress in place of its own.
device::Context reporting_share(device::Context context, double done, double elapsed_s) {
  if (!context.on_progress) return context;
  context.on_progress = [report = context.on_progress, done, elapsed_s](Progress const& binder) {
    double const now_s = elapsed_s + binder.elapsed_s;
    std::string const stage = done == 0 ? "the first binder"
                                        : fmt::format("{:.0f} % of the binders, about {} left", 100 * done,
                                                      describe_duration(now_s * (1 - done) / done));
    report({stage.c_str(), now_s, done, std::nullopt, std::nullopt});
  };
  return context;
}

}  // namespace

void solve_binders(input::Study const& study, std::vector<std::int64_t> const& indices, int ring_depth,
                   formats::JournalWriter& journal, device::Context const& context) {
  Stopwatch const clock;
  BinderLoader loader(study);
  std::set<std::string> warned;
  std::vector<BinderRun> ring(ring_depth);

  auto const load = [&](std::int64_t item, std::size_t slot) {
    ring[slot] = loader.load(indices[item]);
    return true;
  };
  // Only this stage runs on the caller's thread, so it alone uses the context.
  auto const compute = [&](std::int64_t item, std::size_t slot) {
    BinderRun& run = ring[slot];
    if (context.stop_requested()) return false;
    if (!run.scenario) return true;
    for (std::string const& warning : run.scenario->reading.warnings) {
      if (warned.size() < most_warnings && warned.insert(warning).second) context.warn(warning);
    }
    double const done = static_cast<double>(item) / static_cast<double>(indices.size());
    try {
      run.solution = balance::solve(run.scenario->problem, run.scenario->options,
                                    reporting_share(context, done, clock.elapsed_s()));
    } catch (std::logic_error const& error) {  // The input is bad, or the answer failed its check.
      run.error = error.what();
    }
    return !run.solution || run.solution->stop != Stop::cancelled;
  };
  auto const store = [&](std::int64_t /*item*/, std::size_t slot) {
    journal.append(record_of(study, std::exchange(ring[slot], {})));
    return true;
  };
  Pipeline::run(static_cast<std::int64_t>(indices.size()), ring.size(), load, compute, store);
  journal.sync();
}

}  // namespace tonewise::tools
