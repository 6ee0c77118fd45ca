#include "verify/search/twins.hpp"

#include <algorithm>
#include <cmath>

namespace tonewise::verify {
namespace {

/// Figures this close are taken to differ by rounding alone.
constexpr double same_figure = 1e-13;

bool nearly_equal(double a, double b) { return std::abs(a - b) <= same_figure * std::min(a, b); }

bool are_twins(Tone const& tone, int a, int b) {
  Tone::Line const& first = tone.lines[a];
  Tone::Line const& second = tone.lines[b];
  if (first.top_bits != second.top_bits || !nearly_equal(first.per_bit, second.per_bit) ||
      !nearly_equal(first.per_power, second.per_power) || !nearly_equal(first.cap, second.cap)) {
    return false;
  }
  for (int n = 0; n < tone.size(); ++n) {
    int const exchanged = n == a ? b : (n == b ? a : n);
    if (!nearly_equal(tone.crosstalk[a][n], tone.crosstalk[b][exchanged])) return false;
    if (!nearly_equal(tone.crosstalk[n][a], tone.crosstalk[exchanged][b])) return false;
  }
  return true;
}

/// Gives all the lines of a kind, and all the pairs of two kinds, the easiest of their figures. A line's kind is the
/// first line that has it.
void take_easiest_of_kind(Tone& tone, std::vector<int> const& kind) {
  Matrix least(tone.size(), HUGE_VAL);
  for (int n = 0; n < tone.size(); ++n) {
    Tone::Line const own = tone.lines[n];
    Tone::Line& easiest = tone.lines[kind[n]];
    easiest = {std::max(easiest.per_bit, own.per_bit), std::min(easiest.per_power, own.per_power),
               std::max(easiest.cap, own.cap), std::max(easiest.top_bits, own.top_bits)};
    for (int m = 0; m < tone.size(); ++m) {
      if (m != n) least[kind[n]][kind[m]] = std::min(least[kind[n]][kind[m]], tone.crosstalk[n][m]);
    }
  }
  for (int n = 0; n < tone.size(); ++n) {
    tone.lines[n] = tone.lines[kind[n]];
    for (int m = 0; m < tone.size(); ++m) tone.crosstalk[n][m] = m == n ? 0 : least[kind[n]][kind[m]];
  }
}

}  // namespace

std::vector<TwinPair> equalise_twins(Tone& tone) {
  std::vector<int> kind(tone.size());
  std::vector<TwinPair> pairs;
  for (int n = 0; n < tone.size(); ++n) {
    int earlier = n - 1;
    while (earlier >= 0 && !are_twins(tone, earlier, n)) --earlier;
    kind[n] = earlier < 0 ? n : kind[earlier];
    if (earlier >= 0) pairs.push_back({earlier, n});
  }
  if (!pairs.empty()) take_easiest_of_kind(tone, kind);
  return pairs;
}

}  // namespace tonewise::verify
