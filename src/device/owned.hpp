#pragma once

#include "device/kokkos.hpp"
#include "device/memory.hpp"

namespace tonewise::device {

/// Device memory with an allocation of its own.
template <class T>
using Owned = Kokkos::View<T*, Kokkos::LayoutRight, Memory>;

/// The values are rubbish. Throws OutOfMemory in place of Kokkos' own error, whose type differs between its versions.
template <class T>
Owned<T> uninitialised(char const* label, std::size_t count) {
  try {
    return Owned<T>(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), count);
  } catch (std::exception const&) {
    fail_to_allocate(count * sizeof(T));
  }
}

template <class T>
Owned<T> zeroed(std::size_t count) {
  Owned<T> values = uninitialised<T>("tonewise::values", count);
  if (on_host) advise_large_pages(values.data(), count * sizeof(T));
  Kokkos::deep_copy(values, T{});
  return values;
}

template <class T>
Owned<T> on_device(std::vector<T> const& values) {
  Owned<T> copy = uninitialised<T>("tonewise::table", values.size());
  upload(Array<T>(copy), values);
  return copy;
}

}  // namespace tonewise::device
