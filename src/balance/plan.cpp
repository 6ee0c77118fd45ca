#include "balance/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "exec/runtime.hpp"

namespace tonewise::balance {
namespace {

/// Up to this many loadings a tone, scoring them all is quicker than bounding boxes.
constexpr double most_loadings_to_enumerate = 512;

double cores() { return exec::backend_is_gpu() ? 16 : exec::thread_count(); }

/// Fits to the benchmarks, for one core.
double pricing_seconds(int tones, double lines) {
  return tones * (1e-5 + 2e-6 * lines * lines + 1e-7 * std::pow(lines, 3));
}
double bounded_sweep_seconds(int tones, double lines) { return tones * 2e-6 * std::pow(1.55, lines); }

}  // namespace

Plan make_plan(Problem const& problem, Options const& options) {
  auto const lines = static_cast<double>(problem.lines.size());
  double const loadings = tone::candidate_count(problem.lines);
  bool const exhaustive = options.search == Search::exhaustive ||
                          (options.search == Search::automatic && loadings <= most_loadings_to_enumerate);
  Plan plan{};
  plan.algorithm = Algorithm::osb;
  plan.proof = {exhaustive ? ProofPlan::Kind::exhaustive : ProofPlan::Kind::bounded, options.precision, 0};
  plan.engine = {true, exhaustive, options.memory_mb, true};
  double const sweep_s = exhaustive ? tone::exhaustive_sweep_seconds(problem.tones, problem.lines)
                                    : bounded_sweep_seconds(problem.tones, lines) / cores();
  if (options.search == Search::exhaustive && (sweep_s > std::max(options.time_limit_s, 1.0) || loadings > 0x1p53)) {
    throw InputError(fmt::format(
        "an exhaustive search cannot finish: one sweep of {:.3g} loadings on each of {} tones would take about {}, and "
        "time_limit_s is {}. The bounded search (search: auto) finds the same maximum",
        loadings, problem.tones, describe_duration(sweep_s), options.time_limit_s));
  }
  plan.workspace_bytes = tone::Engine::device_bytes(problem.tones, problem.lines, plan.engine);
  plan.rough_seconds = std::min(options.time_limit_s, pricing_seconds(problem.tones, lines) / cores() + sweep_s);
  return plan;
}

std::string describe_duration(double seconds) {
  struct Unit {
    double seconds;
    char const* name;
  };
  Unit chosen{1e-3, "ms"};
  for (Unit const unit : {Unit{1, "s"}, {60, "minutes"}, {3600, "hours"}, {86400, "days"}, {31557600, "years"}}) {
    if (seconds >= (unit.seconds == 1 ? 1 : 2) * unit.seconds) chosen = unit;
  }
  double const amount = seconds / chosen.seconds;
  return amount >= 10 && amount < 1e4 ? fmt::format("{:.0f} {}", amount, chosen.name)
                                      : fmt::format("{:.2g} {}", amount, chosen.name);
}

}  // namespace tonewise::balance
