#include "balance/prices/pool.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tonewise::balance {
namespace {

constexpr int usual_entries = 8;

/// Thinning keeps at least this many loadings on each tone, and this many in all. With few tones, one of them may have
/// to hold a tie for every constraint.
constexpr int least_kept_each = 12;
constexpr int least_kept_in_all = 4096;

}  // namespace

Pool::Pool(tone::Model const& model) : model_(model), lines_(model.lines), tones_(model.tones) {
  for (auto& entries : tones_) {
    entries.bits.reserve(offset(usual_entries));
    entries.power_w.reserve(offset(usual_entries));
    entries.bits.resize(lines_);
    entries.power_w.resize(lines_);
  }
}

void Pool::append(Entries& entries, Bits const* bits, double const* power_w) const {
  entries.bits.insert(entries.bits.end(), bits, bits + lines_);
  entries.power_w.insert(entries.power_w.end(), power_w, power_w + lines_);
}

void Pool::add(Loadings const& loadings) {
  for (int item = 0; item < loadings.size(); ++item) {
    int const k = loadings.tone[item];
    Bits const* const loading = loadings.bits_of(item);
    bool known = loadings.feasible[item] == 0;
    for (int entry = size(k) - 1; entry >= 0 && !known; --entry) {
      known = std::equal(loading, loading + lines_, bits(k, entry));
    }
    if (!known) append(tones_[k], loading, loadings.power_of(item));
  }
}

Loadings Pool::best(Prices const& prices) const {
  auto result = model_.silence();
  for (int k = 0; k < model_.tones; ++k) {
    int winner = 0;
    double most = 0;
    for (int entry = size(k) - 1; entry > 0; --entry) {
      double const value = lagrangian(prices, bits(k, entry), power_w(k, entry));
      winner = value > most ? entry : winner;
      most = std::max(most, value);
    }
    std::copy_n(bits(k, winner), lines_, result.bits_of(k));
    std::copy_n(power_w(k, winner), lines_, result.power_of(k));
  }
  return result;
}

void Pool::thin(Prices const& prices) {
  int const keep = std::max(least_kept_each, least_kept_in_all / model_.tones);
  for (int k = 0; k < model_.tones; ++k) {
    if (size(k) <= 2 * keep) continue;
    std::vector<std::pair<double, int>> ranked{{-HUGE_VAL, 0}};
    for (int entry = 1; entry < size(k); ++entry) {
      ranked.emplace_back(-lagrangian(prices, bits(k, entry), power_w(k, entry)), entry);
    }
    std::sort(ranked.begin(), ranked.end());
    Entries kept;
    for (int i = 0; i <= keep; ++i) append(kept, bits(k, ranked[i].second), power_w(k, ranked[i].second));
    tones_[k] = std::move(kept);
  }
}

}  // namespace tonewise::balance
