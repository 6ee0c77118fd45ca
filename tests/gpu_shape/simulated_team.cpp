#include "simulated_team.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#ifndef __SANITIZE_THREAD__
#include <boost/context/fiber.hpp>
#endif

namespace tonewise::test {

void SimulatedTeam::pass(Gate& gate, int lanes, int rank, std::memory_order order) {
  unsigned const openings = gate.openings.load(std::memory_order_relaxed);
  arrivals_.store(arrivals_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  if (gate.waiting.fetch_add(1, order) + 1 == lanes) {
    gate.waiting.store(0, std::memory_order_relaxed);
    gate.openings.store(openings + 1, order);
  }
  while (gate.openings.load(order) == openings) let_others_run_(rank);
}

void SimulatedTeam::barrier(int rank) { pass(barrier_, lanes_, rank, std::memory_order_seq_cst); }

std::atomic<double> const* SimulatedTeam::exchange(int rank, double value) {
  Warp& warp = warps_[rank / warp_lanes];
  auto& values = warp.values[warp.gate.openings.load(std::memory_order_relaxed) % 2];
  values[rank % warp_lanes].store(value, std::memory_order_relaxed);
  pass(warp.gate, std::min(lanes_, warp_lanes), rank, std::memory_order_relaxed);
  return values.data();
}

#ifdef __SANITIZE_THREAD__

void SimulatedTeam::run(std::function<void(int)> const& body) {
  let_others_run_ = [](int /*rank*/) { std::this_thread::yield(); };
  std::vector<std::thread> threads;
  for (int rank = 0; rank < lanes_; ++rank) threads.emplace_back(body, rank);
  for (std::thread& thread : threads) thread.join();
}

#else

namespace {

/// Lends a fiber a stack that this thread keeps, since making one for each launch would take most of the tests' time.
struct KeptStack {
  static constexpr std::size_t bytes = 1U << 16U;

  boost::context::stack_context allocate() const {
    thread_local std::vector<char> stacks(SimulatedTeam::most_lanes * bytes);
    boost::context::stack_context stack;
    stack.size = bytes - rank * sizeof(double) * 16;  // Stacks that are a power of two apart would share cache sets.
    stack.sp = &stacks[rank * bytes] + stack.size;
    return stack;
  }

  static void deallocate(boost::context::stack_context& /*unused*/) {}

  int rank;
};

}  // namespace

void SimulatedTeam::run(std::function<void(int)> const& body) {
  using boost::context::fiber;
  thread_local std::minstd_rand random;
  std::vector<fiber> lanes;
  lanes.reserve(lanes_);
  fiber scheduler;
  int running = lanes_;
  let_others_run_ = [&](int /*rank*/) { scheduler = std::move(scheduler).resume(); };
  for (int rank = 0; rank < lanes_; ++rank) {
    lanes.emplace_back(std::allocator_arg, KeptStack{rank}, [&, rank](fiber&& caller) {
      scheduler = std::move(caller);
      body(rank);
      --running;
      return std::move(scheduler);
    });
  }
  std::vector<int> warp_order((lanes_ + warp_lanes - 1) / warp_lanes);
  std::vector<int> lane_order(std::min(lanes_, warp_lanes));
  std::iota(warp_order.begin(), warp_order.end(), 0);
  std::iota(lane_order.begin(), lane_order.end(), 0);
  auto const progress = [&] { return std::pair(arrivals_.load(std::memory_order_relaxed), running); };
  auto const run_warp = [&](int warp) {
    auto const before = progress();
    std::shuffle(lane_order.begin(), lane_order.end(), random);
    for (int const in_warp : lane_order) {
      fiber& lane = lanes[warp * warp_lanes + in_warp];
      if (lane) lane = std::move(lane).resume();
    }
    return progress() != before;
  };
  while (running > 0) {
    auto const before = progress();
    std::shuffle(warp_order.begin(), warp_order.end(), random);
    for (int const warp : warp_order) {
      while (run_warp(warp)) continue;
    }
    if (progress() != before) continue;
    std::fputs("The lanes of a team have diverged: some wait for others that will never come.\n", stderr);
    std::abort();
  }
}

#endif

}  // namespace tonewise::test
