// Whole solves with continuous loading, and proportional fairness with both kinds.

#include <algorithm>
#include <numeric>

#include "certificate/reference.hpp"
#include "fixtures/device.hpp"
#include "fixtures/shannon.hpp"
#include "fixtures/trial.hpp"
#include "tonewise/tonewise.hpp"

namespace tonewise::test {
namespace {

using Continuous = OnDevice;
using Fairness = OnDevice;

Problem links_with(std::vector<double> gains, int lines) {
  Dice dice(0);
  Problem problem = radio_links(dice, lines, static_cast<int>(gains.size()) / lines / lines, 1);
  problem.gains = std::move(gains);
  return problem;
}

Options finely() {
  Options options;
  options.tolerance = 1e-5;
  return options;
}

/// The objective as a score to be raised, which is minus infinity if a target is missed.
double plain_score(Problem const& problem, std::vector<double> const& bits, double watts) {
  double score = problem.objective == Objective::max_min ? HUGE_VAL : 0;
  for (std::size_t n = 0; n < bits.size(); ++n) {
    Line const& line = problem.lines[n];
    if (bits[n] < line.min_fractional_bits) return -HUGE_VAL;
    if (line.weight == 0) continue;
    if (problem.objective == Objective::weighted_sum) score += line.weight * bits[n];
    if (problem.objective == Objective::max_min) score = std::min(score, bits[n] / line.weight);
    if (problem.objective == Objective::proportional_fair) score += line.weight * std::log(bits[n]);
  }
  return problem.objective == Objective::min_power ? -watts : score;
}

/// Each line's powers are first scaled down to its budget.
double score_of_powers(Problem const& problem, std::vector<double> power_w) {
  std::size_t const lines = problem.lines.size();
  std::vector<double> const spent_w = sums_by_line(power_w, lines);
  for (std::size_t i = 0; i < power_w.size(); ++i)
    power_w[i] /= std::max(spent_w[i % lines] / problem.lines[i % lines].power_budget_w, 1.0);
  std::vector<double> bits;
  for (int k = 0; k < problem.tones; ++k) {
    for (double const own : plain_bits(problem, k, &power_w[k * lines])) bits.push_back(own);
  }
  return plain_score(problem, sums_by_line(bits, lines), std::accumulate(power_w.begin(), power_w.end(), 0.0));
}

TEST_F(Continuous, OneLineWaterFills) {
  // The noise over the gains is 0.1, 0.5 and 2, so a budget of 1 fills the first two tones to 0.8.
  Solution const solution = solve(links_with({0.1, 0.02, 0.005}, 1), finely());
  EXPECT_EQ(solution.status, Status::certified);
  EXPECT_NEAR(solution.objective, std::log2(8 * 1.6), 1e-6);
  EXPECT_NEAR(solution.lines[0].power_price, 1 / (0.8 * std::log(2)), 0.02);
  EXPECT_NEAR(solution.fractional_bits[1], std::log2(1.6), 1e-3);
  EXPECT_EQ(solution.bits[1], 0);
  EXPECT_EQ(solution.lines[0].bits_per_symbol, 3);
}

/// Gjendemsjo, Gesbert, Oien and Kiani (2008) show that each of two links is best off or at its cap.
TEST_F(Continuous, TwoLinksAreEachOffOrAtTheirCaps) {
  for (unsigned seed = 0; seed < rounds(50); ++seed) {
    Dice dice(seed);
    Problem const problem = radio_links(dice, 2, 1, dice.decades(-2, 0));
    double const best = std::max(
        {score_of_powers(problem, {0, 1}), score_of_powers(problem, {1, 0}), score_of_powers(problem, {1, 1})});
    Solution const solution = solve(problem, finely());
    ASSERT_EQ(solution.status, Status::certified) << seed;
    ASSERT_NEAR(solution.objective, best, 1e-5 * best) << seed;
    ASSERT_GE(solution.bound.value(), best) << seed;
  }
}

/// Two like links with p each have an SNR of p / (0.01 + p / 4).
TEST_F(Continuous, TwinsOnOneCarrierMeetTheClosedForms) {
  Problem problem = links_with({1, 0.25, 0.25, 1}, 2);
  double const full = std::log2(1 + 1 / 0.26);
  auto const expect_certified = [&](Objective objective, double optimum) {
    problem.objective = objective;
    Solution const solution = solve(problem);
    EXPECT_EQ(solution.status, Status::certified);
    EXPECT_NEAR(solution.objective, optimum, 1e-3 * optimum);
    EXPECT_GE((solution.bound.value() - optimum) * (objective == Objective::min_power ? -1 : 1), 0);
  };
  expect_certified(Objective::max_min, full);
  expect_certified(Objective::proportional_fair, 2 * std::log(full));
  for (Line& line : problem.lines) line.min_bits_per_symbol = 1;
  expect_certified(Objective::min_power, 2 * 0.01 / 0.75);
  expect_certified(Objective::max_margin, 10 * std::log10(1 / 0.26));
  for (Line& line : problem.lines) line.min_fractional_bits = 2.5;
  expect_certified(Objective::most_served, 1);
  problem.objective = Objective::weighted_sum;
  Solution const solution = solve(problem);
  EXPECT_EQ(solution.status, Status::infeasible);
  EXPECT_NEAR(solution.target_share_bound.value(), full / 2.5, 1e-6);
}

TEST_F(Continuous, NoSampleBeatsTheBoundOfAnyObjective) {
  for (unsigned seed = 0; seed < rounds(160); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    int const lines = dice.between(1, 3);
    Problem problem = radio_links(dice, lines, dice.between(1, 3), dice.decades(-2, 0));
    problem.objective = std::vector{Objective::weighted_sum, Objective::max_min, Objective::min_power,
                                    Objective::proportional_fair}[seed % 4];
    for (Line& line : problem.lines) {
      line.weight = &line != problem.lines.data() && dice.chance(0.2) ? 0 : dice.decades(-0.5, 0.5);
      line.max_bits = dice.chance(0.3) ? 4 : unlimited_bits;
      if (problem.objective == Objective::min_power || dice.chance(0.3))
        line.min_fractional_bits = dice.decades(-1, 0.5);
    }
    Solution const solution = solve(problem);
    double const sampled =
        searched_maximum(dice, std::vector<double>(problem.noise_w.size(), 1),
                         [&](std::vector<double> const& power_w) { return score_of_powers(problem, power_w); });
    if (sampled == -HUGE_VAL) continue;
    double const sign = problem.objective == Objective::min_power ? -1 : 1;
    ASSERT_NEAR(sign * solution.objective, score_of_powers(problem, solution.power_w), 1e-9);
    ASSERT_GE(sign * solution.bound.value(), sampled);
    ASSERT_GE(sign * solution.objective, sampled - 0.01 * std::max(std::abs(sampled), 1.0));
    ASSERT_TRUE(solution.status == Status::certified || (problem.tones > 1 && solution.duality_gap));
  }
}

TEST_F(Continuous, IsNeverUnderWholeBits) {
  for (unsigned seed = 0; seed < rounds(60); ++seed) {
    Dice dice(seed);
    Problem problem = dice.problem(Channels(seed % channel_kinds), dice.between(1, 4), seed % 2 == 0 ? 1 : 12, 10);
    double const whole = solve(problem).objective;
    problem.bit_loading = BitLoading::continuous;
    Options options;
    options.time_limit_s = 5;
    Solution const solution = solve(problem, options);
    ASSERT_GE(solution.bound.value(), whole) << seed;
    ASSERT_GE(solution.objective, whole * (1 - options.tolerance)) << seed;
  }
}

/// Three links that drown each other share two tones, which only sharing in time could do evenly.
TEST_F(Continuous, SaysWhenADualityGapIsWhatRemains) {
  Problem problem = links_with(std::vector<double>(18, 1), 3);
  problem.objective = Objective::max_min;
  Solution const solution = solve(problem);
  EXPECT_EQ(solution.status, Status::feasible);
  EXPECT_NEAR(solution.bound.value(), 2.0 / 3 * std::log2(101), 0.01);
  EXPECT_NEAR(solution.duality_gap.value(), solution.gap.value(), 0.002);
}

/// Shi, Razaviyayn, Luo and He's (2011) updates, for one antenna at each end.
double plain_wmmse(Problem const& problem) {
  std::size_t const lines = problem.lines.size();
  std::vector<double> power_w(lines, 1);
  for (int step = 0; step < 20000; ++step) {
    std::vector<double> receiver(lines);
    std::vector<double> weight(lines);
    for (std::size_t n = 0; n < lines; ++n) {
      double const received = std::inner_product(power_w.begin(), power_w.end(), &problem.gains[n * lines], 0.01);
      double const amplitude = std::sqrt(problem.gains[n * lines + n] * power_w[n]);
      receiver[n] = amplitude / received;
      weight[n] = 1 / (1 - receiver[n] * amplitude);
    }
    for (std::size_t n = 0; n < lines; ++n) {
      double harm = 0;
      for (std::size_t m = 0; m < lines; ++m)
        harm += weight[m] * receiver[m] * receiver[m] * problem.gains[m * lines + n];
      power_w[n] = std::min(std::pow(weight[n] * receiver[n] / harm, 2) * problem.gains[n * lines + n], 1.0);
    }
  }
  return score_of_powers(problem, power_w);
}

TEST_F(Continuous, WmmseEndsWhereThePaperDoes) {
  for (unsigned seed = 0; seed < rounds(12); ++seed) {
    Dice dice(seed);
    Problem const problem = radio_links(dice, 6, 1, seed % 2 == 0 ? 1 : 0.1);
    Options options;
    options.algorithm = Algorithm::wmmse;
    EXPECT_NEAR(solve(problem, options).objective, plain_wmmse(problem), 0.01) << seed;
  }
}

TEST_F(Continuous, WithoutCrosstalkEveryHeuristicWaterFills) {
  Dice dice(3);
  Problem const problem = radio_links(dice, 3, 32, 0);
  double const optimum = solve(problem, finely()).objective;
  for (Algorithm const algorithm :
       {Algorithm::isb, Algorithm::iwf, Algorithm::dsb, Algorithm::scale, Algorithm::wmmse}) {
    Options options;
    options.algorithm = algorithm;
    Solution const solution = solve(problem, options);
    EXPECT_NEAR(solution.objective, optimum, 1e-4 * optimum) << static_cast<int>(algorithm);
    EXPECT_FALSE(solution.bound);
  }
}

TEST_F(Continuous, AMarginIsFoundForTargetsAtTheCeiling) {
  Problem problem = links_with({1, 0.001, 0.001, 1}, 2);
  problem.objective = Objective::max_margin;
  problem.noise_w = {1e-4, 1e-4};
  for (Line& line : problem.lines) line.min_bits_per_symbol = line.max_bits = 6;
  Solution const solution = solve(problem);
  EXPECT_EQ(solution.status, Status::certified);
  EXPECT_NEAR(solution.objective, -10 * std::log10(63 * 0.0011), 0.012);
}

TEST_F(Fairness, OneCarrierIsCertifiedHoweverUnevenTheWeights) {
  for (unsigned seed = 0; seed < rounds(100); ++seed) {
    Dice dice(seed);
    Problem problem = radio_links(dice, dice.between(2, 10), 1, dice.decades(-2, 0));
    problem.objective = Objective::proportional_fair;
    for (Line& line : problem.lines) line.weight = dice.decades(0, 5);
    ASSERT_EQ(solve(problem).status, Status::certified) << seed;
  }
}

/// Silencing one of these links counts as 1e-30 bits, and then scores more than any powers for both.
TEST_F(Fairness, NoBoundIsClaimedThatSilencingALineWouldBeat) {
  Problem problem = links_with({1, 1e16, 1e16, 1}, 2);
  problem.objective = Objective::proportional_fair;
  EXPECT_GE(solve(problem).bound.value_or(HUGE_VAL), evaluate(problem, {1, 0}).objective);
}

TEST_F(Fairness, ATargetAtCapacityLeavesTheOtherLinkItsRate) {
  Problem problem = links_with({0.03, 0, 0, 0.03}, 2);
  problem.objective = Objective::proportional_fair;
  problem.lines[0].min_fractional_bits = evaluate(problem, {1, 1}).fractional_bits[0];
  EXPECT_NEAR(solve(problem).objective, 2 * std::log(2), 1e-6);
}

TEST_F(Fairness, WithWholeBitsTheBoundIsOverEveryAllocationAndTheAnswerNearTheBest) {
  for (unsigned seed = 0; seed < rounds(40); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Problem problem = radio_links(dice, 2, 3, dice.decades(-2, 0));
    problem.bit_loading = BitLoading::whole;
    problem.objective = Objective::proportional_fair;
    for (Line& line : problem.lines) line = {"", 1, 1, dice.decades(-0.5, 0.5), 0, 5};
    std::vector<certificate::reference::Loading> sums{{{0, 0}, {0, 0}}};
    for (int k = 0; k < problem.tones; ++k) {
      std::vector<certificate::reference::Loading> next;
      for (auto const& [bits, power_w] : certificate::reference::feasible_loadings(problem, k)) {
        for (auto const& sum : sums)
          next.push_back({{sum.bits[0] + bits[0], sum.bits[1] + bits[1]},
                          {sum.power_w[0] + power_w[0], sum.power_w[1] + power_w[1]}});
      }
      sums = std::move(next);
    }
    double best = -HUGE_VAL;
    for (auto const& [bits, power_w] : sums) {
      if (std::max(power_w[0], power_w[1]) <= 1)
        best = std::max(best, plain_score(problem, {bits.begin(), bits.end()}, 0));
    }
    Solution const solution = solve(problem);
    ASSERT_GE(solution.bound.value(), best);
    ASSERT_LE(solution.objective, best + 1e-12);
    ASSERT_GE(solution.objective, best - 0.02);
  }
}

}  // namespace
}  // namespace tonewise::test
