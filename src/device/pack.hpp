#pragma once

#include <KokkosBatched_Vector.hpp>
#include <cstring>

#include "device/kokkos.hpp"

namespace tonewise::device {

/// Candidates per work item: a vector register's worth on a CPU; one on a GPU, where threads are the lanes.
template <class Real>
inline constexpr int pack_lanes = vector_bytes > 0 ? vector_bytes / sizeof(Real) : 1;

/// Kokkos Kernels' batch type: the same entry of several candidates' matrices.
template <class Real>
using Pack = KokkosBatched::Vector<KokkosBatched::SIMD<Real>, pack_lanes<Real>>;

/// Threads of a GPU read neighbouring packs together; a CPU core reads one pack's whole matrix.
using BatchLayout = std::conditional_t<gpu_shaped, Kokkos::LayoutLeft, Kokkos::LayoutRight>;

/// A pack in registers. Kokkos Kernels compares packs into arrays of bool, which compilers do not turn back into
/// vector masks; these types compare and blend (`a < b ? c : d`) in one instruction each.
template <class Real>
struct Lanes {
#ifdef TONEWISE_GPU_SHAPE
  using Values = Real;
  KOKKOS_FORCEINLINE_FUNCTION static Values load(Pack<Real> const& pack) { return pack[0]; }
  KOKKOS_FORCEINLINE_FUNCTION static void store(Pack<Real>& pack, Values values) { pack[0] = values; }
  KOKKOS_FORCEINLINE_FUNCTION static Real lane(Values values, int /*index*/) { return values; }
#else
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on a dependent alias.
  typedef Real Values __attribute__((vector_size(sizeof(Pack<Real>))));
  KOKKOS_FORCEINLINE_FUNCTION static Values load(Pack<Real> const& pack) {
    Values values;
    std::memcpy(&values, static_cast<void const*>(&pack), sizeof values);
    return values;
  }
  KOKKOS_FORCEINLINE_FUNCTION static void store(Pack<Real>& pack, Values values) {
    *reinterpret_cast<Values*>(&pack) = values;
  }
  KOKKOS_FORCEINLINE_FUNCTION static Real lane(Values values, int index) { return values[index]; }
#endif

  /// From and to neighbouring numbers that need not be aligned.
  KOKKOS_FORCEINLINE_FUNCTION static Values read(Real const& first) {
    Values values;
    ::memcpy(&values, &first, sizeof values);
    return values;
  }
  KOKKOS_FORCEINLINE_FUNCTION static void write(Real& first, Values values) {
    ::memcpy(&first, &values, sizeof values);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Values all(Real value) { return value - Values{}; }

  KOKKOS_FORCEINLINE_FUNCTION static Values magnitude(Values values) { return values > -values ? values : -values; }

  /// Whether a >= b in any lane.
  KOKKOS_FORCEINLINE_FUNCTION static bool any_reaches(Values a, Values b) {
#if defined(__AVX512F__) && !defined(TONEWISE_GPU_SHAPE)
    if constexpr (std::is_same_v<Real, double>) {
      return _mm512_cmp_pd_mask(a, b, _CMP_GE_OQ) != 0;
    } else {
      return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ) != 0;
    }
#elif defined(__AVX__) && !defined(TONEWISE_GPU_SHAPE)
    return _mm256_movemask_ps(reinterpret_cast<__m256>(a >= b)) != 0;
#else
    bool any = false;
    for (int i = 0; i < pack_lanes<Real>; ++i) any = any || lane(a, i) >= lane(b, i);
    return any;
#endif
  }
};

}  // namespace tonewise::device
