#include "fixtures/device.hpp"
#include "fixtures/mckinley.hpp"
#include "fixtures/reference.hpp"
#include "fixtures/trial.hpp"
#include "problem/names.hpp"
#include "problem/random_problem.hpp"

namespace tonewise::test {
namespace {

using Heuristics = OnDevice;

Solution solve_by(Algorithm algorithm, Problem const& problem) {
  Options options;
  options.algorithm = algorithm;
  return solve(problem, options);
}

TEST_F(Heuristics, WithoutCrosstalkTheyEqualGreedyLoading) {
  for (unsigned seed = 0; seed < rounds(60); ++seed) {
    Dice dice(seed);
    int const lines = 1 + static_cast<int>(seed % 4);
    Problem problem = dice.problem(Channels::ordinary, lines, dice.between(1, 300), 15);
    for (std::size_t i = 0; i < problem.gains.size(); ++i) problem.gains[i] *= i / lines % lines == i % lines ? 1 : 0;
    for (Algorithm const algorithm : {Algorithm::osb, Algorithm::isb, Algorithm::iwf, Algorithm::mipb}) {
      Solution const solution = solve_by(algorithm, problem);
      for (int n = 0; n < lines; ++n) {
        EXPECT_EQ(solution.lines[n].bits_per_symbol, greedy_bits(problem, n))
            << name_of(algorithm_names, algorithm) << " " << seed;
      }
    }
  }
}

TEST_F(Heuristics, EveryAlgorithmKeepsEveryLimitOnAwkwardChannels) {
  for (unsigned seed = 0; seed < rounds(100); ++seed) {
    Dice dice(seed);
    Problem problem = dice.problem(Channels(seed % channel_kinds), dice.between(1, 9), dice.between(1, 30), 15);
    problem.objective = Objective(seed % 3);
    for (Line& line : problem.lines)
      line.min_bits_per_symbol = dice.chance(0.3) ? dice.between(1, 2 * problem.tones) : 0;
    Solution const proved = solve_by(Algorithm::osb, problem);
    for (auto const& [name, algorithm] : algorithm_names) {
      SCOPED_TRACE(std::string(name) + " " + std::to_string(seed));
      Solution const solution = solve_by(algorithm, problem);
      ASSERT_NO_FATAL_FAILURE(expect_valid(problem, solution));
      if (solution.status != Status::feasible) continue;
      double const sign = problem.objective == Objective::min_power ? -1 : 1;
      ASSERT_NE(proved.status, Status::infeasible);
      ASSERT_LE(sign * solution.objective, sign * proved.bound.value_or(solution.objective));
    }
  }
}

TEST_F(Heuristics, MipbMatchesMcKinleysPublishedRates) {
  Solution const solution = solve_by(Algorithm::mipb, mckinley_problem());
  EXPECT_NEAR(solution.lines[0].bits_per_symbol, 371, 0.01 * 371);
  EXPECT_NEAR(solution.lines[1].bits_per_symbol, 2451, 0.01 * 2451);
}

TEST_F(Heuristics, TheyHoldMcKinleysFirstLineAtItsTarget) {
  Problem problem = mckinley_problem();
  problem.lines[0].weight = 0;
  problem.lines[0].min_bits_per_symbol = 600;
  // He published 2178 for OSB, slightly over budget, 2054 for ISB and 1050 for IWF.
  for (auto const& [algorithm, least] : {std::pair(Algorithm::osb, 0.995 * 2178),
                                         {Algorithm::isb, 2054},
                                         {Algorithm::dsb, 2054},
                                         {Algorithm::scale, 2054},
                                         {Algorithm::iwf, 0.97 * 1050}}) {
    Solution const solution = solve_by(algorithm, problem);
    EXPECT_GE(solution.lines[0].bits_per_symbol, 600);
    EXPECT_GE(solution.objective, least) << name_of(algorithm_names, algorithm);
  }
  EXPECT_EQ(solve_by(Algorithm::static_spectra, problem).status, Status::not_found);
}

TEST_F(Heuristics, EvaluationMatchesClosedForms) {
  // Each line hears 0.1 of the other over a noise of 1.
  Problem const problem{1, {{"a", 100}, {"b", 4, 1, 1, 3}}, {1, 0.1, 0.1, 1}, {1, 1}, {20, HUGE_VAL}};
  Evaluation const given = evaluate(problem, {30, 5});
  EXPECT_EQ(given.bits, (std::vector{4, 1}));
  EXPECT_DOUBLE_EQ(given.lines[0].margin.value(), 30 / 1.5 / 15);
  ASSERT_EQ(given.violations.size(), 3U);
  EXPECT_EQ(given.violations[0].kind, Violation::Kind::mask);
  EXPECT_DOUBLE_EQ(given.violations[1].amount, 5.0 / 4);
  EXPECT_EQ(given.violations[2].amount, 2);

  Evaluation const least = evaluate_bits(problem, {3, 2});
  EXPECT_NEAR(least.power_w[0], 7 * (1 + 0.3) / (1 - 0.21), 1e-9);
  EXPECT_NEAR(least.power_w[1], 3 * (1 + 0.7) / (1 - 0.21), 1e-9);
  EXPECT_EQ(evaluate_bits(problem, {4, 4}).violations[0].kind, Violation::Kind::bits);
}

}  // namespace
}  // namespace tonewise::test
