#include <algorithm>

#include "balance/heuristics/heuristics.hpp"
#include "certificate/sinr.hpp"
#include "problem/spectra.hpp"

namespace tonewise::balance {

Loadings loadings_carried(tone::Model const& model, std::vector<double> power_w) {
  Loadings loadings = model.silence();
  std::vector<int> const bits = certificate::bits_carried(model.problem, power_w);
  std::copy(bits.begin(), bits.end(), loadings.bits.begin());
  loadings.power_w = std::move(power_w);
  return loadings;
}

Claim flat_spectra(tone::Model const& model) { return {loadings_carried(model, static_spectra(model.problem))}; }

}  // namespace tonewise::balance
