#include <algorithm>

#include "balance/heuristics/heuristics.hpp"
#include "certificate/sinr.hpp"
#include "problem/spectra.hpp"
#include "problem/wires.hpp"

namespace tonewise::balance {

Loadings loadings_carried(tone::Model const& model, std::vector<double> const& symbol_power_w) {
  Loadings loadings = model.silence();
  if (!is_continuous(model.problem)) {
    std::vector<int> const bits = certificate::bits_carried(model.problem, symbol_power_w);
    std::copy(bits.begin(), bits.end(), loadings.bits.begin());
  }
  loadings.power_w = wire_powers(model.problem, symbol_power_w);
  return loadings;
}

void fit_to_wires(tone::Engine& engine, PricedGoal const& goal, Loadings& loadings) {
  if (!goal.model.precoded) return engine.least_powers(loadings);
  engine.improve(goal.prices(goal.first_duals), tone::Effort::fit, loadings);
}

Claim flat_spectra(tone::Model const& model) {
  std::vector<double> symbols = static_spectra(model.problem);
  Loadings tones = loadings_carried(model, symbols);
  return {std::move(tones), {}, {}, std::move(symbols)};
}

}  // namespace tonewise::balance
