#include "tonewise/vectoring.hpp"

#include <gmock/gmock.h>

#include "fixtures/device.hpp"
#include "fixtures/reference.hpp"
#include "fixtures/trial.hpp"
#include "fixtures/vectored.hpp"
#include "problem/alone.hpp"

namespace tonewise::test {
namespace {

using Vectored = OnDevice;

TEST_F(Vectored, EveryObjectiveHasItsOptimumBetweenTheAnswerAndTheBound) {
  for (unsigned seed = 0; seed < rounds(240); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Problem problem = vectored_problem(dice, Binder(seed % binder_kinds), 3, dice.between(1, 3), 3);
    problem.objective = Objective(seed / binder_kinds % 3);
    for (Line& line : problem.lines) {
      if (problem.objective == Objective::min_power || dice.chance(0.2))
        line.min_bits_per_symbol = dice.between(1, problem.tones + 1);
    }
    Solution const solution = solve(problem);
    ASSERT_NO_FATAL_FAILURE(expect_valid(problem, solution));
    std::optional<double> const optimum = enumerated_optimum(problem);
    ASSERT_TRUE(!optimum || solution.status != Status::infeasible);
    if (solution.status == Status::infeasible || solution.status == Status::not_found) continue;
    double const sign = problem.objective == Objective::min_power ? -1 : 1;
    ASSERT_LE(sign * solution.objective, sign * optimum.value() + 1e-9 * optimum.value());
    ASSERT_GE(sign * solution.rounded_bound.value_or(solution.bound.value()), sign * optimum.value() - 1e-12);
  }
}

TEST_F(Vectored, EveryAlgorithmKeepsToTheWires) {
  for (Algorithm const algorithm : {Algorithm::automatic, Algorithm::isb, Algorithm::iwf, Algorithm::mipb,
                                    Algorithm::dsb, Algorithm::scale, Algorithm::static_spectra}) {
    for (unsigned seed = 0; seed < rounds(8); ++seed) {
      SCOPED_TRACE(testing::Message() << "algorithm " << static_cast<int>(algorithm) << ", seed " << seed);
      Dice dice(seed);
      Problem const problem = vectored_problem(dice, Binder(seed % binder_kinds), 6, 10, 8);
      Options options;
      options.algorithm = algorithm;
      Solution const solution = solve(problem, options);
      ASSERT_NO_FATAL_FAILURE(expect_valid(problem, solution));
      EXPECT_GT(solution.objective, 0);
      Evaluation const again = evaluate_symbols(problem, solution.symbol_power_w, solution.bits);
      EXPECT_TRUE(again.violations.empty());
      EXPECT_DOUBLE_EQ(again.objective, solution.objective);
    }
  }
}

Problem two_vectored_lines(int tones) {
  return {tones, std::vector<Line>(2, {"", 100}), {}, std::vector<double>(2UL * tones, 1), {}};
}

TEST_F(Vectored, ACancellerChangesTheNoiseAndLeavesTheWiresAlone) {
  // H = [[2, 1], [0, 1]] gives Q = [[1, -1], [0, 1]].
  Problem problem = two_vectored_lines(1);
  problem.noise_w = {1, 3};
  zero_force(problem, {2, 1, 0, 1}, {{{{0, 1}, 0.01}}, true});
  EXPECT_THAT(problem.gains, testing::Pointwise(testing::DoubleEq(), {4.0, 0.01, 0.0, 1.0}));
  EXPECT_THAT(problem.noise_w, testing::Pointwise(testing::DoubleEq(), {4.0, 3.0}));
  EXPECT_TRUE(problem.wire_gains.empty());
}

TEST_F(Vectored, ASingularToneIsSwitchedOff) {
  Problem problem = two_vectored_lines(2);
  EXPECT_EQ(zero_force(problem, {1, 0, 0, 1, 1, 2, 2, 4}, {{{{0, 1}}}}), std::vector<std::vector<int>>{{1}});
  EXPECT_EQ(solve(problem).bits, (std::vector{6, 6, 0, 0}));
}

TEST_F(Vectored, BadGroupsAndChannelsAreRefused) {
  auto const refusal = [](std::vector<Amplitude> const& channel, Vectoring const& vectoring) -> std::string {
    Problem problem = two_vectored_lines(1);
    try {
      zero_force(problem, channel, vectoring);
    } catch (InputError const& error) {
      return problem.gains.empty() ? error.what() : "the problem has changed";
    }
    return "";
  };
  std::vector<Amplitude> const channel{1, 0, 0, 1};
  EXPECT_THAT(refusal(channel, {{VectoringGroup{}}}), testing::HasSubstr("has no line"));
  EXPECT_THAT(refusal(channel, {{{{0, 2}}}}), testing::HasSubstr("the lines are 0 to 1"));
  EXPECT_THAT(refusal(channel, {{{{0, 1}}, {{1}}}}), testing::HasSubstr("in a group already"));
  EXPECT_THAT(refusal({1, 0, 0}, {{{{0, 1}}}}), testing::HasSubstr("channel has 3 values"));
  EXPECT_THAT(refusal({1, NAN, 0, 1}, {{{{0, 1}}}}), testing::HasSubstr("channel[0, 0, 1]"));
}

TEST(Alone, ALineTakesItsCheapestBits) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Problem const problem = Dice(seed).problem(Channels(seed % channel_kinds), 1, 1 + static_cast<int>(seed % 40), 15);
    std::vector<LoneTone> tones(problem.tones);
    for (int k = 0; k < problem.tones; ++k) tones[k] = {problem.gains[k], problem.noise_w[k], mask_of(problem, k)};
    ASSERT_EQ(best_alone(problem.lines[0], tones).bits, greedy_bits(problem, 0)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace tonewise::test
