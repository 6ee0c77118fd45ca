#pragma once

// The nodes of a stored tree, as ranges of each line's bits and of Y = A p, where A = G + diag(D).
// docs/proofs/verify.md has the rules in the same symbols.

#include <vector>

#include "verify/envelope.hpp"

namespace tonewise::verify {

struct Range {
  int least_bits;
  int most_bits;
  double least_y;
  double most_y;
};

using Ranges = std::vector<Range>;

/// What holds of every best loading of an envelope, and so narrows any node's ranges.
class RangeRules {
 public:
  /// A line with a given number of bits. Its power is sigma (1 + Y), for some Y in this range.
  struct State {
    bool possible() const { return least_y <= most_y; }

    double sigma;
    double least_y;
    double most_y;
  };

  /// `gram_diagonal` is D, which must be positive and finite. Outside Gram mode it is empty, and D is 0.
  RangeRules(Tone const& tone, std::vector<double> const& gram_diagonal);

  Matrix const& coupling() const { return coupling_; }
  Ranges root() const;
  State state(int line, int bits, Range const& range) const;

  /// Returns false if the ranges hold no best loading.
  bool narrow(Ranges& ranges);

 private:
  bool pass_on_powers(Ranges& ranges);
  void find_ratios();
  void pass_on_ratios(Ranges& ranges);

  Tone const& tone_;
  bool gram_;
  std::vector<std::vector<State>> states_;  ///< (line, bits), in the root's ranges.
  Matrix coupling_;                         ///< A
  Matrix transposed_;
  Matrix most_ratio_;   ///< Entry (m, n) is the most that Y_n / Y_m can be...
  Matrix least_ratio_;  ///< ...and this the least.
  std::vector<double> least_power_, most_power_, least_y_, most_y_;
};

}  // namespace tonewise::verify
