#include "tools/evaluate.hpp"

#include <algorithm>

#include "tonewise/tonewise.hpp"

namespace tonewise::tools {

MemoryNeed memory_to_evaluate(input::Scenario const& scenario, EvaluateRequest const& request,
                              device::Context const& context) {
  if (!request.power_w.empty()) return memory_to_hold(scenario);
  // The least powers are found on a copy of the problem without limits, and with no kernels beyond those of any solve.
  return memory_to_solve(scenario, Algorithm::static_spectra, context).add_copies(scenario.problem, 1);
}

Evaluation evaluate(input::Scenario const& scenario, EvaluateRequest const& request,
                    device::Context const& /*context*/) {
  if (request.power_w.empty()) return evaluate_bits(scenario.problem, request.bits);
  return tonewise::evaluate(scenario.problem, request.power_w, request.bits);
}

bool breaks(Evaluation const& evaluation, Violation::Kind kind) {
  return std::any_of(evaluation.violations.begin(), evaluation.violations.end(),
                     [kind](Violation const& violation) { return violation.kind == kind; });
}

}  // namespace tonewise::tools
