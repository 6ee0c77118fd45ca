#include "balance/finish.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "certificate/tolerances.hpp"

namespace tonewise::balance {
namespace {

/// Whether the powers are within every cap, and far enough within every budget for a sum in any order.
bool clear_of_limits(tone::Model const& model, Loadings const& tones) {
  Totals const totals = totals_of(tones);
  for (int n = 0; n < model.lines; ++n) {
    if (totals.power_w[n] > model.problem.lines[n].power_budget_w * (1 - certificate::final_headroom)) return false;
  }
  return std::equal(tones.power_w.begin(), tones.power_w.end(), model.cap_w.begin(), std::less_equal<>()) &&
         std::count(tones.feasible.begin(), tones.feasible.end(), 0) == 0;
}

/// Powers that sit on a limit may be over it by rounding.
void clip_to_limits(tone::Model const& model, Loadings& tones) {
  for (std::size_t i = 0; i < tones.power_w.size(); ++i) tones.power_w[i] = std::min(tones.power_w[i], model.cap_w[i]);
  Totals const totals = totals_of(tones);
  for (int n = 0; n < model.lines; ++n) {
    double const ratio = model.problem.lines[n].power_budget_w / totals.power_w[n];
    if (!(ratio < 1)) continue;
    for (int k = 0; k < model.tones; ++k) tones.power_of(k)[n] *= ratio * (1 - certificate::clipping_margin);
  }
}

/// Gives the bits their least powers, with a trace of headroom where the limits allow it.
void set_final_powers(tone::Engine& engine, Run& run, Loadings& tones) {
  // The limit's passing now has cut nothing short.
  Stop const stop = run.stop;
  bool patient = true;
  tone::Watch const watch = [&](double /*done*/) { return patient = run.proceed_in_grace("finishing"); };
  Loadings solved = tones;
  engine.least_powers(solved, certificate::final_headroom, watch);
  if (patient && !clear_of_limits(engine.model(), solved)) engine.least_powers(solved, 0, watch);
  if (patient) tones = std::move(solved);
  clip_to_limits(engine.model(), tones);
  run.stop = stop;
}

}  // namespace

Solution finish(tone::Engine& engine, Goal const& goal, Claim claim, Algorithm algorithm, Run& run) {
  if (algorithm == Algorithm::static_spectra) {
    clip_to_limits(engine.model(), claim.tones);
  } else {
    set_final_powers(engine, run, claim.tones);
  }
  Solution solution = certificate::final_check(goal, std::move(claim), run.options().tolerance);
  solution.algorithm = algorithm;
  // That a run ended early does not matter once its answer is certified.
  bool const complete = solution.status == Status::certified && run.stop != Stop::cancelled;
  solution.stop = complete ? Stop::converged : run.stop;
  solution.sweeps = run.sweeps;
  solution.candidates = run.candidates;
  solution.communication_s = run.communication_s();
  solution.solve_s = run.elapsed_s();
  return solution;
}

}  // namespace tonewise::balance
