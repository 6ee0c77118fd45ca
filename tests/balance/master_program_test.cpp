#include "balance/prices/master_program.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "fixtures/random_problem.hpp"

namespace tonewise::test {
namespace {

double dual_function(balance::MasterProgram const& program, std::vector<double> const& y) {
  double sum = 0;
  for (int i = 0; i < program.rows(); ++i) sum += program.limit[i] * y[i];
  for (int block = 0; block < program.blocks(); ++block) {
    double most = -HUGE_VAL;
    for (int j = program.block_start[block]; j < program.block_start[block + 1]; ++j) {
      double value = program.reward[j];
      for (int i = 0; i < program.rows(); ++i) value -= program.usage[i][j] * y[i];
      most = std::max(most, value);
    }
    sum += most;
  }
  return sum;
}

/// The function is convex, so nested ternary searches find its minimum.
double least_from(balance::MasterProgram const& program, std::vector<double>& y, int row) {
  if (row == program.rows()) return dual_function(program, y);
  auto const at = [&](double value) {
    y[row] = value;
    return least_from(program, y, row + 1);
  };
  double low = program.lower[row];
  double high = program.upper[row];
  while (high - low > 1e-7) {
    double const middle = (low + high) / 2;
    double const step = (high - low) / 50;
    (at(middle - step) < at(middle + step) ? high : low) =
        at(middle - step) < at(middle + step) ? middle + step : middle - step;
  }
  return at(low);
}

TEST(MasterProgram, ReachesTheMinimumOfItsDualFunction) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    int const rows = seed % 10 == 0 ? 3 : 2;
    int const blocks = dice.between(1, 6);
    bool const degenerate = seed % 4 < 2;
    auto const number = [&] { return degenerate ? dice.between(0, 3) : 3 * dice.uniform(); };
    balance::MasterProgram program(std::vector<double>(rows, blocks));
    program.upper.assign(rows, seed % 3 == 0 ? 0.3 : 5);
    for (int j = 1; j <= 4 * blocks; ++j) {
      std::vector<double> usage(rows);
      std::generate(usage.begin(), usage.end(), number);
      program.add_column(number(), usage.data());
      if (j % 4 == 0) program.end_block();
    }
    std::vector<double> y(rows, 0.2);
    balance::Mix const mix = solve(program, y, [] { return true; });
    EXPECT_NEAR(mix.value, dual_function(program, mix.duals), 1e-7) << seed;
    EXPECT_NEAR(mix.value, least_from(program, y, 0), 1e-4) << seed;
  }
}

}  // namespace
}  // namespace tonewise::test
