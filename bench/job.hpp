#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

#include "tone/engine.hpp"

namespace tonewise::bench {

/// A scenario of bench/cases, with "key=value" settings.
Problem case_problem(std::string const& name, std::vector<std::string> const& settings = {});

/// Finding the best of all 16^N loadings on some tones of a near-far binder: the same whole job for every method.
struct SweepJob {
  explicit SweepJob(int lines);

  /// Times `find_maxima`, which returns each tone's largest Lagrangian, and fails the benchmark if one is wrong.
  void measure(benchmark::State& state, std::function<std::vector<double>()> const& find_maxima,
               double accuracy = 1e-6);

  Problem problem;
  tone::Model model;
  Prices prices;
  tone::Engine engine;
};

void three_to_six_lines(benchmark::internal::Benchmark* benchmark);

}  // namespace tonewise::bench
