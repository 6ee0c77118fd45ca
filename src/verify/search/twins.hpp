#pragma once

#include <vector>

#include "verify/envelope.hpp"

namespace tonewise::verify {

/// Some best loading has at least as many bits on the earlier line as on the later.
struct TwinPair {
  int earlier;
  int later;
};

/// Makes lines that are nearly identical wholly so, in the way that raises the tone's maximum. So the tolerance for
/// that cannot make a bound wrong. The pairs are in the order of their later lines.
std::vector<TwinPair> equalise_twins(Tone& tone);

}  // namespace tonewise::verify
