#pragma once

#include <vector>

#include "tone/model.hpp"

namespace tonewise::balance {

/// The feasible loadings met so far on each tone. They hold for any prices, weights and targets.
/// Entry 0 of every tone is silence.
class Pool {
 public:
  explicit Pool(tone::Model const& model);

  int size(int tone) const { return static_cast<int>(tones_[tone].bits.size()) / lines_; }
  Bits const* bits(int tone, int entry) const { return &tones_[tone].bits[offset(entry)]; }
  double const* power_w(int tone, int entry) const { return &tones_[tone].power_w[offset(entry)]; }

  /// Adds those of the solved loadings that are feasible and new.
  void add(Loadings const& loadings);

  /// Each tone's best entry.
  Loadings best(Prices const& prices) const;

  /// Drops the worse entries of tones that have grown too many. This renumbers the entries.
  void thin(Prices const& prices);

 private:
  struct Entries {
    std::vector<Bits> bits;
    std::vector<double> power_w;
  };

  std::size_t offset(int entry) const { return static_cast<std::size_t>(entry) * lines_; }
  void append(Entries& entries, Bits const* bits, double const* power_w) const;

  tone::Model const& model_;
  int lines_;
  std::vector<Entries> tones_;
};

}  // namespace tonewise::balance
