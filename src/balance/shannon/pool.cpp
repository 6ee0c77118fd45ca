#include "balance/shannon/pool.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tonewise::balance {
namespace {

/// Thinning keeps this many of a tone's best entries, or its share of the second figure, and half as many patterns.
constexpr int best_kept_each = 8;
constexpr int best_kept_in_all = 1024;

/// Two loadings differ in pattern if some line's bits differ by this share of their sum, and by the second share of
/// the most that any line has.
constexpr double pattern_share = 0.25;
constexpr double telling_share_of_tone = 0.05;

/// A loading must beat its pattern by this, in a Lagrangian in which a bit is worth about 1.
constexpr double least_lead = 1e-10;

}  // namespace

ShannonPool::ShannonPool(tone::Model const& model)
    : lines_(model.lines), tones_(model.tones, std::vector<double>(2 * lines_)) {}

void ShannonPool::append(std::vector<double>& entries, double const* bits, double const* power_w) const {
  entries.insert(entries.end(), bits, bits + lines_);
  entries.insert(entries.end(), power_w, power_w + lines_);
}

void ShannonPool::add(ShannonLoadings const& loadings) {
  for (int item = 0; item < loadings.size(); ++item)
    append(tones_[loadings.tone[item]], loadings.bits_of(item), loadings.power_of(item));
}

bool ShannonPool::same_pattern(double const* bits, double const* other_bits) const {
  double const telling = telling_share_of_tone * *std::max_element(bits, bits + lines_);
  return std::equal(bits, bits + lines_, other_bits,
                    [&](double a, double b) { return std::abs(a - b) <= std::max(pattern_share * (a + b), telling); });
}

void ShannonPool::add_better(Prices const& prices, ShannonLoadings const& loadings) {
  for (int item = 0; item < loadings.size(); ++item) {
    int const k = loadings.tone[item];
    double const own = loadings.value(prices, item) - least_lead;
    bool beaten = false;
    for (int entry = size(k) - 1; entry >= 0 && !beaten; --entry)
      beaten = same_pattern(loadings.bits_of(item), bits(k, entry)) && value(prices, k, entry) >= own;
    if (!beaten) append(tones_[k], loadings.bits_of(item), loadings.power_of(item));
  }
}

ShannonLoadings ShannonPool::take(std::vector<int> const& entries) const {
  ShannonLoadings taken(static_cast<int>(lines_));
  for (int k = 0; k < static_cast<int>(entries.size()); ++k) {
    taken.add(k, power_w(k, entries[k]));
    taken.bits.insert(taken.bits.end(), bits(k, entries[k]), bits(k, entries[k]) + lines_);
  }
  return taken;
}

ShannonLoadings ShannonPool::best(Prices const& prices) const {
  std::vector<int> entries(tones_.size());
  for (int k = 0; k < static_cast<int>(entries.size()); ++k) {
    double most = 0;
    for (int entry = 1; entry < size(k); ++entry) {
      double const own = value(prices, k, entry);
      entries[k] = own > most ? entry : entries[k];
      most = std::max(most, own);
    }
  }
  return take(entries);
}

std::vector<int> ShannonPool::ranked(Prices const& prices, int tone) const {
  std::vector<int> entries(size(tone));
  std::iota(entries.begin(), entries.end(), 0);
  std::vector<double> values;
  values.reserve(entries.size());
  for (int const entry : entries) values.push_back(value(prices, tone, entry));
  std::stable_sort(entries.begin(), entries.end(), [&](int a, int b) { return values[a] > values[b]; });
  return entries;
}

std::vector<int> ShannonPool::patterns(Prices const& prices, int tone, std::size_t most) const {
  std::vector<int> leaders;
  for (int const entry : ranked(prices, tone)) {
    auto const alike = [&](int leader) { return same_pattern(bits(tone, entry), bits(tone, leader)); };
    if (leaders.size() < most && std::none_of(leaders.begin(), leaders.end(), alike)) leaders.push_back(entry);
  }
  return leaders;
}

void ShannonPool::thin(Prices const& prices) {
  int const keep = std::max(best_kept_each, best_kept_in_all / static_cast<int>(tones_.size()));
  for (int k = 0; k < static_cast<int>(tones_.size()); ++k) {
    if (size(k) <= 3 * keep) continue;
    std::vector<int> entries = patterns(prices, k, keep / 2);
    std::vector<int> const order = ranked(prices, k);
    entries.insert(entries.end(), order.begin(), order.begin() + keep);
    entries.push_back(0);
    std::sort(entries.begin(), entries.end());
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
    std::vector<double> kept;
    for (int const entry : entries) append(kept, bits(k, entry), power_w(k, entry));
    tones_[k] = std::move(kept);
  }
}

}  // namespace tonewise::balance
