#include <benchmark/benchmark.h>

#include <cstdio>
#include <exception>

#include "device/runtime.hpp"

int main(int argc, char** argv) {
  try {
    benchmark::Initialize(&argc, argv);
    tonewise::device::start({argv + 1, argv + argc});
    benchmark::AddCustomContext("backend", tonewise::device::backend_name());
    benchmark::AddCustomContext("threads", std::to_string(tonewise::device::thread_count()));
    benchmark::RunSpecifiedBenchmarks();
    return 0;
  } catch (std::exception const& error) {
    std::fprintf(stderr, "tonewise_bench: %s\n", error.what());
    return 1;
  }
}
