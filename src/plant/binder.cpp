#include "plant/binder.hpp"

#include <algorithm>
#include <cmath>

#include "plant/random.hpp"

namespace tonewise::plant {
namespace {

/// The transmitter's cable up to where the two begin to share the binder, and then the receiver's.
Path crosstalk_path(Loop const& receiver, Loop const& transmitter, Direction direction) {
  if (direction == Direction::down) {
    return splice(transmitter, receiver, std::max(receiver.from_m, transmitter.from_m), TapsOf::outer);
  }
  return splice(receiver, transmitter, std::min(receiver.to_m, transmitter.to_m), TapsOf::inner);
}

}  // namespace

BinderModel::BinderModel(Binder const& binder) : binder_(binder) {
  for (Loop const& receiver : binder.loops) {
    for (Loop const& transmitter : binder.loops) {
      double const shared_m = std::min(receiver.to_m, transmitter.to_m) - std::max(receiver.from_m, transmitter.from_m);
      Path const path = shared_m > 0 ? crosstalk_path(receiver, transmitter, binder.direction) : Path{};
      double const offset_db = binder.offsets_db.empty() ? 0 : binder.offsets_db[routes_.size()];
      routes_.push_back({paths_.emplace(path, paths_.size()).first->second,
                         std::pow(10, (binder.fext_db + offset_db) / 10) * std::max(shared_m, 0.0) / 1000});
    }
  }
}

void BinderModel::append_gains(double frequency_hz, std::vector<double>& gains) const {
  Propagation const propagation(binder_.cables, frequency_hz);
  std::vector<double> path_gains(paths_.size());
  for (auto const& [path, index] : paths_) path_gains[index] = propagation.gain(path);
  double const rise = (frequency_hz / 1e6) * (frequency_hz / 1e6);
  gains.resize(gains.size() + routes_.size());
  double* const added = gains.data() + gains.size() - routes_.size();
  for (std::size_t i = 0; i < routes_.size(); ++i)
    added[i] = path_gains[routes_[i].path] * (routes_[i].coupling * rise);
  // A line's route to itself is its direct gain, which has no coupling.
  for (std::size_t i = 0; i < routes_.size(); i += binder_.loops.size() + 1) added[i] = path_gains[routes_[i].path];
  for (std::size_t i = 0; i < binder_.residuals.size(); ++i) added[i] *= binder_.residuals[i];
}

std::vector<double> binder_gains(Binder const& binder, std::vector<double> const& frequencies_hz) {
  BinderModel const model(binder);
  std::vector<double> gains;
  gains.reserve(frequencies_hz.size() * binder.loops.size() * binder.loops.size());
  for (double const frequency_hz : frequencies_hz) model.append_gains(frequency_hz, gains);
  return gains;
}

std::vector<double> draw_offsets_db(int lines, std::uint64_t seed, double spread_db) {
  constexpr double percentile_99 = 2.3263478740408408;
  std::size_t const size = lines;
  std::vector<double> offsets(size * size);
  for (std::size_t n = 0; n < size; ++n) {
    for (std::size_t m = 0; m < n; ++m) {
      offsets[n * size + m] = offsets[m * size + n] = spread_db * (KeyedRandom{seed, n, m}.normal() - percentile_99);
    }
  }
  return offsets;
}

}  // namespace tonewise::plant
