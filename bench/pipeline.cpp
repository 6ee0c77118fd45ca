#include "support/pipeline.hpp"

#include <benchmark/benchmark.h>

#include <chrono>

namespace tonewise::bench {
namespace {

/// Three stages of 5 ms each. With full overlap, n items take n + 2 of those.
void pipeline(benchmark::State& state) {
  constexpr int items = 100;
  struct Item {
    bool small = false;
  };
  auto const work = [](auto /*item*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return Item{};
  };
  auto const compute = [&](Pipeline<Item>& line) {
    while (std::optional<Item> const item = line.take()) line.pass_on(work(*item));
  };
  while (state.KeepRunning()) Pipeline<Item>::run(items, {4}, {work, compute, work});
  state.counters["ideal_s"] = (items + 2) * 0.005;
}

BENCHMARK(pipeline)->UseRealTime();

}  // namespace
}  // namespace tonewise::bench
