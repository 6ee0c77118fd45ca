#pragma once

#include <array>
#include <atomic>
#include <functional>

namespace tonewise::test {

/// The lanes of a GPU's team, on a CPU, in one of two ways.
///
/// Usually they are fibers. A warp runs until it meets a barrier, and within it a lane runs until it needs another,
/// both in shuffled order. So whatever relies on lanes keeping step gives a wrong result.
///
/// Under ThreadSanitizer they are threads, and fewer. As on a card, only a barrier orders their memory, and an exchange
/// does not. So a missing barrier is reported as a race even where the result happens to be right.
class SimulatedTeam {
 public:
#ifdef __SANITIZE_THREAD__
  static constexpr int warp_lanes = 4;
  static constexpr int most_lanes = 8;
#else
  static constexpr int warp_lanes = 32;
  static constexpr int most_lanes = 256;
#endif

  explicit SimulatedTeam(int lanes) : lanes_(lanes) {}

  /// Calls body(rank) on every lane. It aborts if some lanes wait for others that never come.
  void run(std::function<void(int)> const& body);

  void barrier(int rank);

  /// Waits for the lane's warp, and returns what each lane of it has passed.
  std::atomic<double> const* exchange(int rank, double value);

 private:
  struct Gate {
    std::atomic<int> waiting{0};
    std::atomic<unsigned> openings{0};
  };

  /// A quick lane may write its next value while a slow one reads the last, so there are two sets.
  struct Warp {
    Gate gate;
    std::array<std::array<std::atomic<double>, warp_lanes>, 2> values;
  };

  void pass(Gate& gate, int lanes, int rank, std::memory_order order);

  int lanes_;
  Gate barrier_;
  std::array<Warp, most_lanes / warp_lanes> warps_;
  std::function<void(int)> let_others_run_;
  std::atomic<unsigned> arrivals_{0};
};

}  // namespace tonewise::test
