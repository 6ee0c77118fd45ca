#include "tools/check.hpp"

#include <fmt/format.h>

#include "balance/plan.hpp"

namespace tonewise::tools {
namespace {

/// The pools and the master program hold some twenty loadings a tone, which comes to this many doubles for each line.
constexpr std::size_t pooled_doubles_per_tone_and_line = 60;
constexpr double executable_bytes = 20e6;

balance::Plan located_plan(input::Scenario const& scenario, device::Context const& context) {
  try {
    return balance::make_plan(scenario.problem, scenario.options, context);
  } catch (InputError const& error) {
    formats::Node const* const solver = scenario.document.find("solver");
    if (solver == nullptr) throw;  // The scenario was made from arrays, and has no keys.
    char const* const key = scenario.options.search == Search::exhaustive ? "search" : "algorithm";
    throw InputError(fmt::format("{}: solver.{}: {}", solver->find(key)->origin.describe(), key, error.what()));
  }
}

std::string_view search_of(balance::Plan const& plan) {
  if (plan.proof.kind == balance::ProofPlan::Kind::none) return "none";
  return plan.proof.kind == balance::ProofPlan::Kind::exhaustive ? "exhaustive" : "bounded";
}

}  // namespace

CheckResult check(input::Scenario const& scenario, device::Context const& context) {
  Problem const& problem = scenario.problem;
  balance::Plan const plan = located_plan(scenario, context);
  std::size_t const host_doubles = problem.gains.size() + pooled_doubles_per_tone_and_line * problem.noise_w.size();
  double const memory_bytes =
      static_cast<double>(plan.workspace_bytes + sizeof(double) * host_doubles) + executable_bytes;
  return {plan.algorithm, search_of(plan), plan.workspace_bytes, memory_bytes, plan.rough_seconds};
}

}  // namespace tonewise::tools
