#pragma once

#include <tuple>
#include <vector>

#include "plant/cable.hpp"

namespace tonewise::plant {

/// A length of cable in series, or an open bridged tap of that length.
struct Segment {
  int cable;  ///< An index into the binder's cables.
  double length_m;
  bool tap = false;

  bool operator<(Segment const& other) const {
    return std::tie(cable, length_m, tap) < std::tie(other.cable, other.length_m, other.tap);
  }
};

using Path = std::vector<Segment>;

/// A pair's place in the binder. Distances are from the exchange, and the path runs away from it.
struct Loop {
  double from_m = 0;
  double to_m = 0;
  Path path;
};

/// The cables at one frequency.
class Propagation {
 public:
  Propagation(std::vector<Cable> const& cables, double frequency_hz);
  explicit Propagation(std::vector<PerMetre> const& cables);

  /// The insertion power gain between 100 ohm ends, which is the same both ways. Very long paths give 0.
  double gain(Path const& path) const;

  /// The phase of the insertion gain, in radians.
  double phase(Path const& path) const;

 private:
  /// The insertion gain is 2 R e^(-exponent) / denominator.
  struct Chain {
    std::complex<double> exponent;
    std::complex<double> denominator;
  };

  struct Wave {
    std::complex<double> gamma_per_m;
    std::complex<double> impedance_ohm;
  };

  void add(PerMetre const& line);
  Chain chain_of(Path const& path) const;

  std::vector<Wave> waves_;
};

/// Which loop gives the taps that lie exactly at a splice.
enum class TapsOf { inner, outer };

/// `inner` up to `at_m`, then `outer` from there on.
Path splice(Loop const& inner, Loop const& outer, double at_m, TapsOf taps);

}  // namespace tonewise::plant
