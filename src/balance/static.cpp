#include <algorithm>

#include "balance/heuristics.hpp"
#include "balance/spectra.hpp"

namespace tonewise::balance {

tone::Loadings loadings_carried(tone::Model const& model, std::vector<double> power_w) {
  tone::Loadings loadings = tone::Loadings::silent(model);
  std::vector<int> const bits = bits_carried(model.problem, power_w);
  std::copy(bits.begin(), bits.end(), loadings.bits.begin());
  loadings.power_w = std::move(power_w);
  return loadings;
}

Outcome flat_spectra(tone::Model const& model) {
  return {loadings_carried(model, static_spectra(model.problem)), false};
}

}  // namespace tonewise::balance
