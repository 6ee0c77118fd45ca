#pragma once

#include "device/maths.hpp"
#include "tone/buffers.hpp"

namespace tonewise::tone {

/// Reduces by one total order, so that neither the threads nor the batch shape can change who wins a tie.
struct FirstBest {
  using reducer = FirstBest;
  using value_type = Winner;
  using result_view_type = Kokkos::View<Winner, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  Winner* result;

  template <class To, class From>
  KOKKOS_FORCEINLINE_FUNCTION static void keep_better(To& to, From const& from) {
    if (from.value > to.value || (from.value == to.value && from.id < to.id)) {
      to.value = from.value;
      to.id = from.id;
    }
  }

  KOKKOS_FUNCTION static void join(Winner& to, Winner const& from) { keep_better(to, from); }
#ifdef TONEWISE_VOLATILE_JOIN
  KOKKOS_FUNCTION static void join(Winner volatile& to, Winner const volatile& from) { keep_better(to, from); }
#endif
  KOKKOS_FUNCTION static void init(Winner& winner) { winner = {-device::infinity, Winner::nobody}; }
  KOKKOS_FUNCTION Winner& reference() const { return *result; }
  KOKKOS_FUNCTION result_view_type view() const { return result_view_type(result); }
  KOKKOS_FUNCTION static bool references_scalar() { return true; }
};

}  // namespace tonewise::tone
