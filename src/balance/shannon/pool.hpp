#pragma once

#include <vector>

#include "tone/shannon/searches.hpp"

namespace tonewise::balance {

using tone::ShannonLoadings;

/// The continuous loadings met so far on each tone. They hold for any prices, weights and targets. Entry 0 of every
/// tone is silence. Loadings in which each line has about the same bits are of one pattern.
class ShannonPool {
 public:
  explicit ShannonPool(tone::Model const& model);

  int size(int tone) const { return static_cast<int>(tones_[tone].size() / (2 * lines_)); }
  double const* bits(int tone, int entry) const { return &tones_[tone][2 * lines_ * entry]; }
  double const* power_w(int tone, int entry) const { return bits(tone, entry) + lines_; }
  double value(Prices const& prices, int tone, int entry) const {
    return lagrangian(prices, bits(tone, entry), power_w(tone, entry));
  }

  void add(ShannonLoadings const& loadings);

  /// Adds only the loadings that are the best of their pattern at these prices.
  void add_better(Prices const& prices, ShannonLoadings const& loadings);

  /// One entry of each tone.
  ShannonLoadings take(std::vector<int> const& entries) const;
  ShannonLoadings best(Prices const& prices) const;

  /// The best entry of each of a tone's patterns, the best first, up to so many.
  std::vector<int> patterns(Prices const& prices, int tone, std::size_t most) const;

  bool same_pattern(double const* bits, double const* other_bits) const;

  /// Drops the worse entries of tones that have grown too many. This renumbers the entries.
  void thin(Prices const& prices);

 private:
  std::vector<int> ranked(Prices const& prices, int tone) const;
  void append(std::vector<double>& entries, double const* bits, double const* power_w) const;

  std::size_t lines_;
  std::vector<std::vector<double>> tones_;  ///< Each entry is its bits, and then its powers.
};

}  // namespace tonewise::balance
