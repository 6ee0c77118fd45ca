#pragma once

#include <type_traits>

namespace tonewise::device {

/// In place of a compile-time size: the size is known only at run time.
inline constexpr int any_size = 0;

/// Calls `body` with std::integral_constant<int, size> if size is one of Sizes, else with any_size.
template <int... Sizes, class Body>
void dispatch_size(int size, Body&& body) {
  bool const special = (... || (size == Sizes && (body(std::integral_constant<int, Sizes>{}), true)));
  if (!special) body(std::integral_constant<int, any_size>{});
}

}  // namespace tonewise::device
