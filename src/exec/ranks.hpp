#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace tonewise::exec {

/// The processes that solve one binder together. All run the same host code on the same data, and share out the
/// kernels' work items, so that their number changes no result.
struct Ranks {
  int rank = 0;
  int size = 1;
  int rank_on_host = 0;
  /// Replaces the bytes on every rank by the bitwise OR of all the ranks'. Every rank must call it.
  std::function<void(void*, std::size_t)> bitwise_or{};
  double communication_s = 0;  ///< Waiting for other ranks included.

  /// Gathers what the ranks own. Each must have zeroed the rest.
  template <class T>
  void combine(std::vector<T>& values) {
    if (size > 1 && !values.empty()) bitwise_or(values.data(), values.size() * sizeof(T));
  }

  bool any(bool flag) {
    unsigned char byte = flag ? 1 : 0;
    if (size > 1) bitwise_or(&byte, 1);
    return byte != 0;
  }

  bool owns(int item) const { return item % size == rank; }

  /// Where a rank's even share of `count` items begins.
  template <class Count>
  Count share_begins(Count count, int of_rank) const {
    return count / size * of_rank + count % size * of_rank / size;
  }
};

/// This process alone, unless the command has joined it to others.
inline Ranks& ranks() {
  static Ranks current;
  return current;
}

}  // namespace tonewise::exec
