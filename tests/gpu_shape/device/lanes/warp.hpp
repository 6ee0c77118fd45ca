#pragma once

// This takes the place of src/device/lanes/warp.hpp, so that the kernels run in a GPU's shape on a CPU.

#include <algorithm>

#include "device/kokkos.hpp"
#include "simulated_team.hpp"

namespace tonewise::device {

inline constexpr int warp_lanes = test::SimulatedTeam::warp_lanes;
inline constexpr int block_lanes = test::SimulatedTeam::most_lanes;

template <int Lanes>
class Lane {
 public:
  Lane(test::SimulatedTeam& team, int rank) : team_(&team), rank_(rank) {}

  int rank() const { return rank_; }
  void barrier() const { team_->barrier(rank_); }
  double shuffle(double value, int from) const { return team_->exchange(rank_, value)[from].load(relaxed); }

  unsigned ballot(bool flag) const {
    auto const* const flags = team_->exchange(rank_, flag ? 1 : 0);
    unsigned bits = 0;
    for (int lane = 0; lane < std::min(Lanes, warp_lanes); ++lane)
      bits |= flags[lane].load(relaxed) != 0 ? 1U << lane : 0;
    return bits;
  }

  static void atomic_add(double& sum, double value) {
    update(sum, [&](double old) { return old + value; });
  }

  static void atomic_max(double& most, double value) {
    update(most, [&](double old) { return value > old ? value : old; });
  }

 private:
  static constexpr auto relaxed = std::memory_order_relaxed;

  template <class Change>
  static void update(double& target, Change const& change) {
    double old = 0;
    __atomic_load(&target, &old, __ATOMIC_RELAXED);
    double changed = 0;
    do {
      changed = change(old);
    } while (!__atomic_compare_exchange(&target, &old, &changed, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  }

  test::SimulatedTeam* team_;
  int rank_;
};

template <int Lanes, class Body>
void launch_lanes(Device const& instance, char const* label, Index items, int scratch_doubles, Body const& body) {
  // A card starts its teams in no particular order, so these go backwards.
  Kokkos::parallel_for(
      label, Kokkos::RangePolicy<Device, Kokkos::Schedule<Kokkos::Dynamic>>(instance, 0, items), [&](Index from_end) {
        std::vector<double> scratch(scratch_doubles, std::nan(""));
        test::SimulatedTeam team(Lanes);
        team.run([&](int rank) { body(Lane<Lanes>(team, rank), scratch.data(), items - 1 - from_end); });
      });
}

}  // namespace tonewise::device
