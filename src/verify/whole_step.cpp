#include "verify/whole_step.hpp"

#include <algorithm>
#include <cmath>

#include "verify/rounding.hpp"

namespace tonewise::verify {
namespace {

/// A price this close to a multiple of the step is taken as one. What is left shows in the step's two values, so this
/// tolerance cannot make a bound wrong.
constexpr double same_price = 1e-11;

/// A step is at least this share of the dearest bit's price. A finer one would gain nothing.
constexpr double finest_step = 0.99e-4;

}  // namespace

double WholeStep::round_down(double bound) const { return std::min(bound, std::floor(bound / least) * most); }

std::optional<WholeStep> find_whole_step(TonePrices const& prices) {
  if (std::any_of(prices.per_watt.begin(), prices.per_watt.end(), [](double price) { return price > 0; })) return {};
  std::vector<double> paid;
  std::copy_if(prices.per_bit.begin(), prices.per_bit.end(), std::back_inserter(paid),
               [](double price) { return price > 0; });
  if (paid.empty()) return {};
  auto const [cheapest, dearest] = std::minmax_element(paid.begin(), paid.end());
  for (int parts = 1; *cheapest / parts >= finest_step * *dearest; ++parts) {
    double const guess = *cheapest / parts;
    WholeStep step{HUGE_VAL, 0};
    auto const fits = [&](double price) {
      double const own = price / std::round(price / guess);
      step = {std::min(step.least, lowered(own, few_roundings)), std::max(step.most, raised(own, few_roundings))};
      return step.most - step.least <= same_price * guess;
    };
    if (std::all_of(paid.begin(), paid.end(), fits)) return step;
  }
  return {};
}

}  // namespace tonewise::verify
