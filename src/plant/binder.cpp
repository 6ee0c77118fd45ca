#include "plant/binder.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "plant/random.hpp"

namespace tonewise::plant {
namespace {

/// From one transmitter to one receiver.
struct Route {
  std::size_t path;
  double coupling;  ///< At 1 MHz.
};

/// The transmitter's cable up to where the two begin to share the binder, and then the receiver's.
Path crosstalk_path(Loop const& receiver, Loop const& transmitter, Direction direction) {
  if (direction == Direction::down) {
    return splice(transmitter, receiver, std::max(receiver.from_m, transmitter.from_m), TapsOf::outer);
  }
  return splice(receiver, transmitter, std::min(receiver.to_m, transmitter.to_m), TapsOf::inner);
}

}  // namespace

std::vector<double> binder_gains(Binder const& binder, std::vector<double> const& frequencies_hz) {
  // Most routes have the same path as some other, and equal paths must give identical gains.
  std::map<Path, std::size_t> paths;
  std::vector<Route> routes;
  for (Loop const& receiver : binder.loops) {
    for (Loop const& transmitter : binder.loops) {
      double const shared_m = std::min(receiver.to_m, transmitter.to_m) - std::max(receiver.from_m, transmitter.from_m);
      Path const path = shared_m > 0 ? crosstalk_path(receiver, transmitter, binder.direction) : Path{};
      double const offset_db = binder.offsets_db.empty() ? 0 : binder.offsets_db[routes.size()];
      routes.push_back({paths.emplace(path, paths.size()).first->second,
                        std::pow(10, (binder.fext_db + offset_db) / 10) * std::max(shared_m, 0.0) / 1000});
    }
  }
  std::vector<double> gains;
  gains.reserve(frequencies_hz.size() * routes.size());
  std::vector<double> path_gains(paths.size());
  for (double const frequency : frequencies_hz) {
    Propagation const propagation(binder.cables, frequency);
    for (auto const& [path, index] : paths) path_gains[index] = propagation.gain(path);
    double const rise = (frequency / 1e6) * (frequency / 1e6);
    for (std::size_t i = 0; i < routes.size(); ++i) {
      bool const direct = i % (binder.loops.size() + 1) == 0;
      gains.push_back(path_gains[routes[i].path] * (direct ? 1 : routes[i].coupling * rise));
    }
  }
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
