#include "balance/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "device/runtime.hpp"
#include "support/duration.hpp"

namespace tonewise::balance {
namespace {

/// Up to this many loadings a tone, scoring them all is quicker than bounding boxes.
constexpr double most_loadings_to_enumerate = 512;

double cores() { return device::backend_is_gpu() ? 16 : device::thread_count(); }

/// Fits to the benchmarks, for one core.
double pricing_seconds(double tones, double lines) {
  return tones * (2e-5 + 1e-6 * lines * lines + 1e-7 * std::pow(lines, 3));
}
double bounded_sweep_seconds(double tones, double lines) { return tones * 2e-6 * std::pow(1.55, lines); }
double box_seconds(double lines) { return 2e-7 + 3e-9 * lines * lines + 3e-11 * std::pow(lines, 3); }

double heuristic_seconds(Algorithm algorithm, double tones, double lines) {
  double const gains = tones * lines * lines;
  switch (algorithm) {
    case Algorithm::static_spectra: return 3e-9 * gains;
    case Algorithm::iwf: return 5e-8 * gains + 2e-6 * tones * lines;
    case Algorithm::mipb: return 5 * tones * lines * (3e-6 + 2e-10 * gains);
    case Algorithm::dsb:
    case Algorithm::scale: return (4e-7 + 3e-9 * lines) * gains + 1e-5 * tones * lines;
    default: return pricing_seconds(tones, lines);
  }
}

/// By the problem's size alone, so that neither the machine nor its load changes the answer.
Algorithm choose_algorithm(Problem const& problem, Options const& options) {
  auto const lines = static_cast<double>(problem.lines.size());
  bool const quick = lines <= most_lines_at_once && bounded_sweep_seconds(problem.tones, lines) < 20;
  if (quick || options.search != Search::automatic) return Algorithm::osb;
  bool const dsb_serves = problem.objective == Objective::weighted_sum;
  return pricing_seconds(problem.tones, lines) < 60 || !dsb_serves ? Algorithm::isb : Algorithm::dsb;
}

/// Of one core's time, for the bound of a heuristic that `auto` chose.
constexpr double bound_seconds = 45;

/// The largest parts that can about be searched in that time. Up to 32 lines, stages on the whole binder prove more.
int choose_part_size(Problem const& problem) {
  auto const lines = static_cast<double>(problem.lines.size());
  if (lines <= 32 || problem.objective != Objective::weighted_sum) return 0;
  int size = 20;
  while (size > 4 && lines / size * bounded_sweep_seconds(problem.tones, size) > bound_seconds) --size;
  return size;
}

}  // namespace

Plan make_plan(Problem const& problem, Options const& options, device::Context const& context) {
  auto const lines = static_cast<double>(problem.lines.size());
  bool const chosen = options.algorithm == Algorithm::automatic;
  Plan plan{};
  plan.algorithm = chosen ? choose_algorithm(problem, options) : options.algorithm;
  bool const exact = plan.algorithm == Algorithm::osb;
  double const loadings = tone::candidate_count(problem.lines);
  bool const exhaustive = exact && (options.search == Search::exhaustive ||
                                    (options.search == Search::automatic && loadings <= most_loadings_to_enumerate));
  if (exact) plan.proof = {exhaustive ? ProofPlan::Kind::exhaustive : ProofPlan::Kind::bounded, options.precision, 0};
  if (!exact && chosen) {
    plan.part_size = choose_part_size(problem);
    plan.proof = {ProofPlan::Kind::bounded, options.precision,
                  bound_seconds / box_seconds(plan.part_size > 0 ? plan.part_size : lines)};
  }
  bool const continuous =
      plan.algorithm == Algorithm::iwf || plan.algorithm == Algorithm::dsb || plan.algorithm == Algorithm::scale;
  plan.engine = {exact || (chosen && plan.part_size == 0), exhaustive, options.memory_mb, true, continuous,
                 plan.algorithm == Algorithm::mipb};
  double const sweep_s = exhaustive ? tone::exhaustive_sweep_seconds(problem.tones, problem.lines) / context.ranks.size
                                    : bounded_sweep_seconds(problem.tones, lines) / cores();
  if (exhaustive && options.search == Search::exhaustive &&
      (sweep_s > std::max(options.time_limit_s, 1.0) || loadings > 0x1p53)) {
    throw InputError(fmt::format(
        "an exhaustive search cannot finish: one sweep of {:.3g} loadings on each of {} tones would take about {}, and "
        "time_limit_s is {}. The bounded search (search: auto) finds the same maximum",
        loadings, problem.tones, describe_duration(sweep_s), options.time_limit_s));
  }
  plan.workspace_bytes = tone::Engine::device_bytes(problem.tones, problem.lines, plan.engine);
  double const proof_s = exact ? sweep_s : (chosen ? bound_seconds / cores() : 0);
  plan.rough_seconds =
      std::min(options.time_limit_s, heuristic_seconds(plan.algorithm, problem.tones, lines) / cores() + proof_s);
  return plan;
}

}  // namespace tonewise::balance
