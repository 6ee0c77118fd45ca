#include "support/pipeline.hpp"

#include <benchmark/benchmark.h>

#include <chrono>

namespace tonewise::bench {
namespace {

/// Three stages of 5 ms each. With full overlap, n items take n + 2 of those.
void pipeline(benchmark::State& state) {
  constexpr int items = 100;
  Pipeline::Stage const stage = [](std::int64_t /*item*/, std::size_t /*slot*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return true;
  };
  while (state.KeepRunning()) Pipeline::run(items, 4, stage, stage, stage);
  state.counters["ideal_s"] = (items + 2) * 0.005;
}

BENCHMARK(pipeline)->UseRealTime();

}  // namespace
}  // namespace tonewise::bench
