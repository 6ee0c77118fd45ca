#pragma once

// All that a Team needs of CUDA. It is kept this small because only a card can run it: the tests put a simulated warp
// in this file's place, and so run everything that is built on it.

#include "device/kokkos.hpp"

namespace tonewise::device {

inline constexpr int warp_lanes = 32;

/// The lanes of a team that works on all the tones or all the workers at once.
inline constexpr int block_lanes = 256;

/// One thread of a team of `Lanes`, which is a power of two.
template <int Lanes>
class Lane {
 public:
  using Member = typename Kokkos::TeamPolicy<Device>::member_type;

  KOKKOS_FORCEINLINE_FUNCTION explicit Lane(Member const& member) : member_(member) {}

  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return member_.team_rank(); }

  /// Waits for the whole team, and makes what each lane has written visible to the others.
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member_.team_barrier(); }

  /// The value that lane `from` of this warp passes. Neither this nor ballot() orders any memory.
  KOKKOS_FORCEINLINE_FUNCTION static double shuffle([[maybe_unused]] double value, [[maybe_unused]] int from) {
#ifdef __CUDA_ARCH__
    return __shfl_sync(mask, value, from);
#else
    return 0;
#endif
  }

  /// A bit for each lane of this warp that passes true.
  KOKKOS_FORCEINLINE_FUNCTION static unsigned ballot([[maybe_unused]] bool flag) {
#ifdef __CUDA_ARCH__
    return __ballot_sync(mask, flag);
#else
    return 0;
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION static void atomic_add(double& sum, double value) {
    Kokkos::atomic_fetch_add(&sum, value);
  }
  KOKKOS_FORCEINLINE_FUNCTION static void atomic_max(double& most, double value) {
    Kokkos::atomic_fetch_max(&most, value);
  }

 private:
  static constexpr unsigned mask = Lanes >= warp_lanes ? ~0U : (1U << (Lanes % warp_lanes)) - 1;

  Member const& member_;
};

template <int Lanes, class Body>
struct OnLanes {
  Body body;
  std::size_t scratch_bytes;

  KOKKOS_FUNCTION void operator()(typename Lane<Lanes>::Member const& member) const {
    body(Lane<Lanes>(member), static_cast<double*>(member.team_shmem().get_shmem(scratch_bytes)), member.league_rank());
  }
};

/// Calls body(lane, the team's scratch, item) on every lane of a team for each item.
template <int Lanes, class Body>
void launch_lanes(Device const& instance, char const* label, Index items, int scratch_doubles, Body const& body) {
  std::size_t const bytes = scratch_doubles * sizeof(double);
  Kokkos::TeamPolicy<Device, Kokkos::LaunchBounds<Lanes, 1>> policy(instance, static_cast<int>(items), Lanes);
  Kokkos::parallel_for(label, policy.set_scratch_size(0, Kokkos::PerTeam(bytes)), OnLanes<Lanes, Body>{body, bytes});
}

}  // namespace tonewise::device
