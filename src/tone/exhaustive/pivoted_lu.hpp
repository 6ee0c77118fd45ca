#pragma once

#include "device/dispatch.hpp"
#include "device/pack.hpp"

namespace tonewise::tone {

/// [A | P] of one pack of candidates, in registers. Column `Size` is P.
template <class Real, int Size>
struct RegisterSystem {
  using Values = typename device::Lanes<Real>::Values;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int size() { return Size; }
  KOKKOS_FORCEINLINE_FUNCTION Values get(int i, int j) const { return entries[i][j]; }
  KOKKOS_FORCEINLINE_FUNCTION void set(int i, int j, Values values) { entries[i][j] = values; }

  Values entries[Size][Size + 1];
};

/// The same, where it lies in the batch's Views, for any size.
template <class Real, class Matrices, class Vectors>
struct ViewSystem {
  using Lanes = device::Lanes<Real>;

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return static_cast<int>(p.extent(1)); }
  KOKKOS_FORCEINLINE_FUNCTION auto get(int i, int j) const { return Lanes::load(entry(i, j)); }
  KOKKOS_FORCEINLINE_FUNCTION void set(int i, int j, typename Lanes::Values values) const {
    Lanes::store(entry(i, j), values);
  }
  KOKKOS_FORCEINLINE_FUNCTION device::Pack<Real>& entry(int i, int j) const {
    return j < size() ? a(item, i, j) : p(item, i);
  }

  Matrices const& a;
  Vectors const& p;
  device::Index item;
};

/// Calls body(i) for begin <= i < end, unrolled if the system's size is a constant.
template <class Real, int Size, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_range(RegisterSystem<Real, Size> const& /*unused*/, int begin, int end,
                                           Body const& body) {
  TONEWISE_UNROLL
  for (int i = 0; i <= Size; ++i) {
    if (i >= begin && i < end) body(i);
  }
}

template <class Real, class Matrices, class Vectors, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_range(ViewSystem<Real, Matrices, Vectors> const& /*unused*/, int begin, int end,
                                           Body const& body) {
  for (int i = begin; i < end; ++i) body(i);
}

/// Brings the row with the largest entry in column k to row k. Each lane has its own, so rows are blended, not moved.
template <class Real, class System>
KOKKOS_FORCEINLINE_FUNCTION void pivot_rows(System& system, int k) {
  using Lanes = device::Lanes<Real>;
  auto largest = Lanes::magnitude(system.get(k, k));
  for_range(system, k + 1, system.size(), [&](int i) {
    auto const size = Lanes::magnitude(system.get(i, k));
    auto const larger = size > largest;
    largest = size > largest ? size : largest;
    for_range(system, k, system.size() + 1, [&](int j) {
      auto const upper = system.get(k, j);
      auto const lower = system.get(i, j);
      system.set(k, j, larger ? lower : upper);
      system.set(i, j, larger ? upper : lower);
    });
  });
}

/// Clears column k below the diagonal, where it leaves the pivot's reciprocal.
template <class Real, class System>
KOKKOS_FORCEINLINE_FUNCTION void eliminate(System& system, int k) {
  auto const reciprocal = Real{1} / system.get(k, k);
  system.set(k, k, reciprocal);
  for_range(system, k + 1, system.size(), [&](int i) {
    auto const multiplier = system.get(i, k) * reciprocal;
    for_range(system, k + 1, system.size() + 1,
              [&](int j) { system.set(i, j, system.get(i, j) - multiplier * system.get(k, j)); });
  });
}

template <class System>
KOKKOS_FORCEINLINE_FUNCTION void substitute_back(System& system) {
  int const size = system.size();
  for_range(system, 0, size, [&](int from_end) {
    int const k = size - 1 - from_end;
    auto const x = system.get(k, size) * system.get(k, k);
    system.set(k, size, x);
    for_range(system, 0, k, [&](int i) { system.set(i, size, system.get(i, size) - system.get(i, k) * x); });
  });
}

/// Solves A x = P in every lane of `Count` systems by LU, leaving x in P's column and the pivots' reciprocals on the
/// diagonal. L is applied to P as it is made, and not kept. A singular lane ends up infinite or NaN, and harms no
/// other.
///
/// One system is a chain of dependent steps that leaves a CPU core mostly waiting, so several advance in turn.
template <class Real, bool PartialPivoting, int Count = 1, class System>
KOKKOS_FORCEINLINE_FUNCTION void lu_solve(System* systems) {
  for_range(*systems, 0, systems->size(), [&](int k) {
    TONEWISE_UNROLL
    for (int i = 0; i < Count; ++i) {
      if constexpr (PartialPivoting) pivot_rows<Real>(systems[i], k);
      eliminate<Real>(systems[i], k);
    }
  });
  TONEWISE_UNROLL
  for (int i = 0; i < Count; ++i) substitute_back(systems[i]);
}

}  // namespace tonewise::tone
