#pragma once

#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

namespace tonewise::device {

/// The processes that solve one problem together. For a binder, all run the same host code on the same data, and share
/// out the kernels' work items, so that their number changes no result.
struct Ranks {
  int rank = 0;
  int size = 1;
  int rank_on_host = 0;
  int ranks_on_host = 1;
  /// Replaces the bytes on every rank by the bitwise OR of all the ranks'. Every rank must call it.
  std::function<void(void*, std::size_t)> bitwise_or{};
  /// Sends that many bytes from each of two buffers, to the rank below and the rank above, and replaces them by what
  /// those ranks sent. The first and last ranks keep their outer buffer. Every rank must call it.
  std::function<void(void*, void*, std::size_t)> swap_with_neighbours{};
  /// The seconds spent in those two so far, waiting for other ranks included.
  std::function<double()> communication_s = [] { return 0.0; };

  /// Gathers what the ranks own. Each must have zeroed the rest.
  template <class T>
  void combine(std::vector<T>& values) const {
    if (size > 1 && !values.empty()) bitwise_or(values.data(), values.size() * sizeof(T));
  }

  bool any(bool flag) const {
    unsigned char byte = flag ? 1 : 0;
    if (size > 1) bitwise_or(&byte, 1);
    return byte != 0;
  }

  /// Every rank's value, in the ranks' order.
  std::vector<double> from_each(double value) const {
    std::vector<double> values(size);
    values[rank] = value;
    combine(values);
    return values;
  }

  /// The same to the last bit on every rank.
  double sum(double value) const {
    if (size == 1) return value;
    std::vector<double> const values = from_each(value);
    return std::accumulate(values.begin(), values.end(), 0.0);
  }

  bool owns(int item) const { return item % size == rank; }

  /// Where a rank's even share of `count` items begins.
  template <class Count>
  Count share_begins(Count count, int of_rank) const {
    return count / size * of_rank + count % size * of_rank / size;
  }
};

}  // namespace tonewise::device
