// One tone at given prices: what a loading costs, and how that changes when one line's SINR does.
#pragma once

#include <array>
#include <optional>

namespace reference {

constexpr int lines = LINES;   // The helper is compiled for one binder size.
constexpr int most_bits = 20;  // The same as MOST_BITS in binder.py.

using Loading = std::array<int, lines>;
using PerLine = std::array<double, lines>;

/// The SINR over the gap that `bits` need.
inline double sinr_for(int bits) { return (1 << bits) - 1; }

/// The network of the lines, each of which sends its SINR s times the interference that it receives.
///
/// With every line silent the matrix is [[G, u], [power prices, 0]]. Changing one SINR is a Sherman-Morrison update.
class Network {
 public:
  Network(double const* crosstalk, double const* noise, double const* power_prices) {
    for (int n = 0; n < lines; ++n) {
      for (int m = 0; m < lines; ++m) matrix_[n][m] = crosstalk[n * lines + m];
      matrix_[n][lines] = noise[n];
      matrix_[lines][n] = power_prices[n];
    }
  }

  double sinr(int n) const { return sinr_[n]; }
  /// The priced total of the least powers.
  double cost() const { return matrix_[lines][lines]; }
  /// The derivative of the cost by line n's SINR.
  double marginal_cost(int n) const { return matrix_[lines][n] * matrix_[n][lines]; }
  /// How much of line n's power comes back to it as interference, through the other lines' replies.
  double feedback(int n) const { return matrix_[n][n]; }

  /// What it would add to the cost to give line n this SINR; nothing if no powers under `cap` could do so.
  std::optional<double> extra_cost(int n, double sinr, double cap) const {
    double const change = sinr - sinr_[n];
    double const pivot = 1 - change * feedback(n);
    if (!(pivot > 0)) return std::nullopt;
    double const injected = matrix_[n][lines] * change / pivot;
    for (int m = 0; m < lines; ++m) {
      double const interference = matrix_[m][lines] + matrix_[m][n] * injected;
      if ((m == n ? sinr : sinr_[m]) * interference > cap) return std::nullopt;
    }
    return matrix_[lines][n] * injected;
  }

  /// False, with nothing changed, if no powers at all could give line n this SINR.
  bool set_sinr(int n, double sinr) {
    double const change = sinr - sinr_[n];
    if (change == 0) return true;
    double const pivot = 1 - change * feedback(n);
    if (!(pivot > 0)) return false;
    Row pivot_row = matrix_[n];
    for (double& entry : pivot_row) entry *= change / pivot;
    for (Row& row : matrix_) {
      double const factor = row[n];
      for (int m = 0; m < row_length; ++m) row[m] += factor * pivot_row[m];
    }
    sinr_[n] = sinr;
    return true;
  }

  bool set_sinrs(PerLine const& sinrs) {
    for (int n = 0; n < lines; ++n) {
      if (!set_sinr(n, sinrs[n])) return false;
    }
    return true;
  }

  bool within(double cap) const {
    for (int n = 0; n < lines; ++n) {
      if (sinr_[n] * matrix_[n][lines] > cap) return false;
    }
    return true;
  }

 private:
  static constexpr int row_length = (lines / 4 + 1) * 4;  // Rows are padded to whole SIMD vectors.
  using Row = std::array<double, row_length>;

  std::array<Row, lines + 1> matrix_{};
  PerLine sinr_{};
};

/// The problem of one tone is to maximise its Lagrangian: the priced bits less the cost of their least powers.
struct Tone {
  Network silent;
  double const* bit_prices;
  double cap;
  int max_bits;

  /// Nothing if the loading is infeasible.
  std::optional<Network> load(Loading const& bits) const {
    PerLine sinrs;
    for (int n = 0; n < lines; ++n) sinrs[n] = sinr_for(bits[n]);
    Network network = silent;
    if (!network.set_sinrs(sinrs) || !network.within(cap)) return std::nullopt;
    return network;
  }

  double lagrangian(Loading const& bits, Network const& loaded) const {
    double value = -loaded.cost();
    for (int n = 0; n < lines; ++n) value += bit_prices[n] * bits[n];
    return value;
  }

  /// Line n's best bits from `least` to `most` while the others keep theirs, and what it gains by them.
  struct Reply {
    int bits;
    double gain;
  };
  Reply best_reply(Network const& loaded, int n, int bits, int least, int most) const {
    Reply best{bits, 0};
    // The cost is convex in a line's bits, so each walk can stop at the first step that does not pay.
    for (int const step : {1, -1}) {
      for (int next = bits + step; least <= next && next <= most; next += step) {
        std::optional<double> const extra = loaded.extra_cost(n, sinr_for(next), cap);
        if (!extra) break;
        double const gain = bit_prices[n] * (next - bits) - *extra;
        if (gain <= best.gain) break;
        best = {next, gain};
      }
    }
    return best;
  }
};

/// The best loading found so far. It starts as silence, which is always feasible.
struct Incumbent {
  Loading bits{};
  double value = 0;

  void offer(Loading const& other, double other_value) {
    if (other_value > value) *this = {other, other_value};
  }
};

}  // namespace reference
