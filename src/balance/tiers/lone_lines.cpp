#include "balance/tiers/lone_lines.hpp"

#include "problem/alone.hpp"

namespace tonewise::balance {

std::optional<certificate::Proof> conflict_alone(tone::Model const& model, int line, std::int64_t target) {
  if (target == 0) return {};
  LoneBest const best = best_alone(model.problem, line);
  if (best.bits >= target) return {};
  // A bit is worth 1, and power is priced so that the first bit which the budget cannot buy just fails to pay.
  std::vector<double> const zeros(model.lines);
  Prices prices{zeros, zeros};
  prices.per_bit[line] = 1;
  prices.per_watt[line] = 1 / best.next_bit_w;
  std::vector<double> maxima(model.tones);
  for (int k = 0; k < model.tones; ++k) {
    std::size_t const i = model.at(k, line);
    double cost = prices.per_watt[line] * model.first_bit_w[i];
    for (int bit = 0; bit < model.top_bits[i] && cost < 1; ++bit, cost *= 2) maxima[k] += 1 - cost;
  }
  std::vector<std::int64_t> targets(model.lines);
  targets[line] = target;
  std::vector<double> budget_values = zeros;
  budget_values[line] = prices.per_watt[line] * model.problem.lines[line].power_budget_w;
  certificate::ProofTrees const no_trees(model.tones);
  certificate::Proof proof = certificate::dual_bound(
      Goal(model.problem, Objective::max_min, zeros, targets).share_of_targets(),
      {prices.per_watt, prices.per_bit, 1, prices, maxima, no_trees, budget_values}, model.first_bit_w);
  return proof.score < 1 ? std::optional(std::move(proof)) : std::nullopt;
}

}  // namespace tonewise::balance
