#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>

namespace tonewise::plant {

/// Random numbers that depend only on a list of keys, such as a seed and an index, and on no library's choices.
class KeyedRandom {
 public:
  KeyedRandom(std::initializer_list<std::uint64_t> keys) {
    for (std::uint64_t const key : keys) state_ = next() ^ key;
  }

  /// SplitMix64.
  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31U);
  }

  /// Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(next() >> 12U) + 0.5) * 0x1p-52; }

  double normal() {
    double const radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(6.283185307179586 * uniform());
  }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace tonewise::plant
