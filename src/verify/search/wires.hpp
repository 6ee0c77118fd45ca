#pragma once

// The limits of a precoder's wires, and the bound on a box that follows from them. docs/vectoring.md derives it under
// "The bound", in the same symbols.

#include <array>
#include <utility>
#include <vector>

#include "problem/limits.hpp"
#include "verify/search/box.hpp"

namespace tonewise::verify {

/// A figure for each line and each number of bits.
using BitTable = std::vector<std::array<double, most_bits + 1>>;

class WireLimits {
 public:
  explicit WireLimits(Tone const& tone);

  /// Returns false if the box's `low` is over a wire's limit. Otherwise it lowers `high` to what each line could reach
  /// with the others at `low`. The box's networks must stand for its `low`.
  bool limit(Box& box);

  /// Returns a bound on what the box's loadings gain over its `low`, and stops improving it once it is under `goal`.
  /// `solo_gains` bound each line's share of that. The box must have passed limit(), with the same `low`.
  double evaluate(Box& box, BitTable const& solo_gains, double goal);

  // These two are for use after evaluate().

  /// By how much the bound falls if the line has these bits.
  double loss_with(int line, int bits) const { return best_term_[line] - terms_[line][bits]; }
  /// The line to split, and the most bits of its lower half.
  std::pair<int, int> choose_split(Box const& box) const;

 private:
  double injected(Box const& box, int line, int bits) const;
  double allowed(int wire, double own_injected) const;
  void find_most_leaks(Box const& box);
  double choose(Box const& box, BitTable const& solo_gains, std::vector<double> const& multipliers);
  bool step_down(std::vector<double>& multipliers, double distance);

  Tone const& tone_;
  int wires_;
  Matrix leaks_;                    ///< As (wire, line), without what a line puts on its own wire.
  Matrix leaked_;                   ///< Its transpose.
  std::vector<double> own_load_;    ///< By wire.
  std::vector<double> room_;        ///< By wire.
  std::vector<double> most_leak_;   ///< L, or 0 for a wire that is left out.
  std::vector<double> leak_price_;  ///< c
  std::vector<double> chosen_injected_, chosen_bits_, mean_bits_;
  std::vector<double> own_injected_;  ///< By wire.
  std::vector<double> per_wire_, direction_;
  BitTable terms_;
  std::vector<double> best_term_;
};

}  // namespace tonewise::verify
