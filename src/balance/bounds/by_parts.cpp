#include "balance/bounds/by_parts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "balance/prices/priced_search.hpp"

namespace tonewise::balance {
namespace {

constexpr int sampled_tones = 32;

/// Each part is balanced to this gap, since the crosstalk that is left out loosens the bound by far more.
constexpr double part_tolerance = 0.01;

/// Estimates the rate that each two lines cost each other with flat spectra, on a sample of the tones.
std::vector<double> mutual_loss(tone::Model const& model) {
  std::size_t const lines = model.lines;
  std::vector<double> lost(lines * lines);
  auto const flat_w = [&](int n) { return model.problem.lines[n].power_budget_w / model.tones; };
  for (int k = 0; k < model.tones; k += 1 + model.tones / sampled_tones) {
    for (int n = 0; n < model.lines; ++n) {
      double const snr = flat_w(n) / model.noise_w[model.at(k, n)];
      for (int m = 0; m < model.lines; ++m) {
        double const crosstalk = model.gain(k, n, m) * flat_w(m) / model.problem.noise_w[model.at(k, n)];
        double const bits = std::log1p(snr) - std::log1p(snr / (1 + crosstalk));
        lost[n * lines + m] += bits;
        lost[m * lines + n] += bits;
      }
    }
  }
  return lost;
}

/// The bound is tighter the more of the crosstalk stays within the parts.
std::vector<std::vector<int>> split(tone::Model const& model, int part_size) {
  std::vector<double> const lost = mutual_loss(model);
  std::vector<int> left(model.lines);
  std::iota(left.begin(), left.end(), 0);
  std::vector<std::vector<int>> parts((model.lines + part_size - 1) / part_size);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::vector<double> pull(model.lines);
    for (std::size_t size = left.size() / (parts.size() - i); size > 0; --size) {
      auto const next = std::max_element(left.begin(), left.end(), [&](int a, int b) { return pull[a] < pull[b]; });
      for (int m = 0; m < model.lines; ++m) pull[m] += lost[model.at(*next, m)];
      parts[i].push_back(*next);
      left.erase(next);
    }
  }
  return parts;
}

Problem part_of(PricedGoal const& goal, std::vector<int> const& lines) {
  tone::Model const& model = goal.model;
  Problem part;
  part.tones = model.tones;
  for (int const n : lines) {
    part.lines.push_back(model.problem.lines[n]);
    part.lines.back().weight = goal.weight[n];
    part.lines.back().min_bits_per_symbol = goal.target[n];
  }
  for (int k = 0; k < model.tones; ++k) {
    for (int const n : lines) {
      part.noise_w.push_back(model.problem.noise_w[model.at(k, n)]);
      part.mask_w.push_back(model.cap_w[model.at(k, n)]);
      for (int const m : lines) part.gains.push_back(model.gain(k, n, m));
    }
  }
  return part;
}

}  // namespace

std::optional<Proof> bound_by_parts(PricedGoal const& goal, int part_size, double most_boxes, Run& run) {
  std::vector<std::vector<int>> const parts = split(goal.model, part_size);
  auto const count = static_cast<double>(parts.size());
  Proof whole{0, std::vector<double>(goal.model.lines), std::vector<double>(goal.model.lines)};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Options options;
    options.tolerance = part_tolerance;
    device::Context context = run.context();
    context.on_progress = {};
    context.cancelled = [&] { return !run.proceed("proving the bound", i / count) && run.stop == Stop::cancelled; };
    options.time_limit_s = std::max((run.options().time_limit_s - run.elapsed_s()) / (count - i), least_time_limit_s);
    Run part_run(options, context);
    Problem const problem = part_of(goal, parts[i]);
    tone::Model const model(problem);
    tone::Engine engine(model, {{tone::Kernels::bounded}}, context);
    Pool pool(model);
    ProofPlan const plan{ProofPlan::Kind::bounded, Precision::double_precision, most_boxes / count};
    std::optional<Proof> const proof = balance_by_prices(engine, pool, PricedGoal(model), plan, part_run).proof;
    run.candidates += part_run.candidates;
    if (part_run.stop == Stop::time_limit && run.stop != Stop::cancelled) run.stop = Stop::time_limit;
    if (!proof) return {};
    whole.score += proof->score;
    for (std::size_t j = 0; j < parts[i].size(); ++j) {
      whole.power_price[parts[i][j]] = proof->power_price[j];
      whole.rate_price[parts[i][j]] = proof->rate_price[j];
    }
  }
  return whole;
}

}  // namespace tonewise::balance
