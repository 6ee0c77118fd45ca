#pragma once

#include <cstddef>
#include <numeric>

namespace tonewise {

/// An order of `count` items in which every run of them is spread evenly over all. It steps by the golden ratio.
class Spread {
 public:
  explicit Spread(std::size_t count)
      : count_(count), step_(static_cast<std::size_t>(golden_share * static_cast<double>(count))) {
    while (std::gcd(step_, count) > 1) ++step_;
  }

  /// The item whose turn this is. After `count` turns it begins again.
  std::size_t operator[](std::size_t turn) const { return turn % count_ * step_ % count_; }

 private:
  static constexpr double golden_share = 0.618;

  std::size_t count_;
  std::size_t step_;
};

}  // namespace tonewise
