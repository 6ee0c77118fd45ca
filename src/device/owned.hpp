#pragma once

#include "device/kokkos.hpp"
#include "device/memory.hpp"

namespace tonewise::device {

/// Device memory with an allocation of its own.
template <class T>
using Owned = Kokkos::View<T*, Kokkos::LayoutRight, Memory>;

template <class T>
Owned<T> zeroed(std::size_t count) {
  Owned<T> values(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("tonewise::values")), count);
  if (on_host) advise_large_pages(values.data(), count * sizeof(T));
  Kokkos::deep_copy(values, T{});
  return values;
}

template <class T>
Owned<T> on_device(std::vector<T> const& values) {
  Owned<T> copy(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("tonewise::table")), values.size());
  upload(Array<T>(copy), values);
  return copy;
}

}  // namespace tonewise::device
