#include "balance/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "device/runtime.hpp"
#include "support/duration.hpp"

namespace tonewise::balance {
namespace {

/// Up to this many loadings a tone, scoring them all is quicker than bounding boxes.
constexpr double most_loadings_to_enumerate = 2048;

/// `auto` chooses OSB if one core should sweep the tones in this time, and else ISB if it should converge in this one.
constexpr double most_osb_sweep_s = 20;
constexpr double most_isb_s = 60;

/// One core's time for the bound of a heuristic that `auto` chose.
constexpr double bound_seconds = 45;

/// An exact search that runs out of time falls back on Perron searches of up to this many nodes.
constexpr int fallback_tree_nodes = 256;

/// A guess at how many CPU cores a GPU is worth in the local and bounded searches.
constexpr double cores_per_gpu = 16;

double cores() { return device::backend_is_gpu() ? cores_per_gpu : device::thread_count(); }

// The next three functions are fits to the benchmarks, in seconds of one core.

double pricing_seconds(double tones, double lines) {
  return tones * (2e-5 + 1e-6 * lines * lines + 1e-7 * std::pow(lines, 3));
}

double bounded_sweep_seconds(double tones, double lines) { return tones * 2e-6 * std::pow(1.55, lines); }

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

/// The choice goes by the problem's size alone, so that neither the machine nor its load changes the answer.
Algorithm choose_algorithm(Problem const& problem, Options const& options) {
  auto const lines = static_cast<double>(problem.lines.size());
  bool const quick = lines <= most_lines_at_once && bounded_sweep_seconds(problem.tones, lines) < most_osb_sweep_s;
  if (quick || options.search != Search::automatic) return Algorithm::osb;
  bool const dsb_serves = problem.objective == Objective::weighted_sum;
  return pricing_seconds(problem.tones, lines) < 100*most_isb_s || !dsb_serves ? Algorithm::isb : Algorithm::dsb;
}

/// Plans OSB's exact sweeps, and returns a rough time for one.
double plan_exact_proof(Problem const& problem, Options const& options, int ranks, Plan& plan) {
  double const loadings = tone::candidate_count(problem.lines);
  bool const asked = options.search == Search::exhaustive;
  plan.engine.kernels.push_back(tone::Kernels::bounded);
  if (problem.lines.size() > most_lines_in_a_moment) plan.engine.kernels.push_back(tone::Kernels::perron);
  if (problem.lines.size() <= most_lines_at_once) plan.engine.most_tree_nodes = fallback_tree_nodes;
  if (!asked && (options.search == Search::bounded || loadings > most_loadings_to_enumerate)) {
    plan.proof.kind = ProofPlan::Kind::bounded;
    return bounded_sweep_seconds(problem.tones, static_cast<double>(problem.lines.size())) / cores();
  }
  plan.proof.kind = ProofPlan::Kind::exhaustive;
  plan.engine.kernels.push_back(tone::Kernels::exhaustive);
  double const sweep_s = tone::exhaustive_sweep_seconds(problem.tones, problem.lines) / ranks;
  if (asked && (sweep_s > std::max(options.time_limit_s, 1.0) || loadings > tone::most_candidates)) {
    throw InputError(fmt::format(
        "an exhaustive search cannot finish: one sweep of {:.3g} loadings on each of {} tones would take about {}, and "
        "time_limit_s is {}. The bounded search (search: auto) finds the same maximum",
        loadings, problem.tones, describe_duration(sweep_s), options.time_limit_s));
  }
  return sweep_s;
}

/// Plans a bound that is pursued while it keeps falling, and returns a rough time for it.
double plan_limited_proof(Plan& plan) {
  plan.proof.kind = ProofPlan::Kind::bounded;
  plan.proof.may_give_up = true;
  plan.engine.kernels = {tone::Kernels::bounded, tone::Kernels::perron};
  return bound_seconds / cores();
}

}  // namespace

Plan make_plan(Problem const& problem, Options const& options, device::Context const& context) {
  bool const automatic = options.algorithm == Algorithm::automatic;
  Plan plan{};
  plan.algorithm = automatic ? choose_algorithm(problem, options) : options.algorithm;
  plan.proof.precision = options.precision;
  plan.engine.batch_mb = options.memory_mb;
  double proof_s = 0;
  if (plan.algorithm == Algorithm::osb) {
    proof_s = plan_exact_proof(problem, options, context.ranks.size, plan);
  } else if (automatic) {
    proof_s = plan_limited_proof(plan);
  }
  if (plan.algorithm == Algorithm::iwf || plan.algorithm == Algorithm::dsb || plan.algorithm == Algorithm::scale) {
    plan.engine.kernels.push_back(tone::Kernels::spectra);
  }
  if (plan.algorithm == Algorithm::mipb) plan.engine.kernels.push_back(tone::Kernels::bit_adding);
  plan.workspace_bytes = tone::Engine::device_bytes(problem.tones, problem.lines, plan.engine);
  double const answer_s = heuristic_seconds(plan.algorithm, problem.tones, static_cast<double>(problem.lines.size()));
  plan.rough_seconds = std::min(options.time_limit_s, answer_s / cores() + proof_s);
  return plan;
}

}  // namespace tonewise::balance
