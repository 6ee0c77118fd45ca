#include "echo/reflections.hpp"

#include <algorithm>

namespace tonewise::echo {
namespace {

/// The first sample, and then the maxima and minima in turn from which the trace goes back by more than `threshold`.
std::vector<std::size_t> turning_points(std::vector<double> const& trace, double threshold) {
  std::vector<std::size_t> turns{0};
  std::size_t farthest = 0;
  double direction = 0;
  for (std::size_t n = 1; n < trace.size(); ++n) {
    double const rise = trace[n] - trace[farthest];
    if (direction == 0 ? std::abs(rise) > threshold : direction * rise < -threshold) {
      if (direction != 0) turns.push_back(farthest);
      direction = rise > 0 ? 1 : -1;
    }
    if (direction * rise > 0) farthest = n;
  }
  return turns;
}

/// Where the trace was last at rest before it swung to the turn at `peak`. That is `previous` if it never was.
std::size_t onset(std::vector<double> const& trace, std::size_t previous, std::size_t peak) {
  constexpr std::size_t reach = Pulse::samples_per_width / 4;
  double const direction = trace[peak] > trace[previous] ? 1 : -1;
  auto const slope = [&](std::size_t n) { return direction * (trace[n] - trace[n - reach]); };
  double steepest = 0;
  for (std::size_t n = peak; n > previous + reach; --n) {
    steepest = std::max(steepest, slope(n));
    if (slope(n) < 1e-4 * steepest || (slope(n) < steepest / 2 && slope(n - 1) >= slope(n))) return n;
  }
  return previous;
}

/// Whether the turn at `peak` is far gentler than the swing after it, and is left at once.
bool is_cut_short(std::vector<double> const& trace, std::size_t start, std::size_t peak, std::size_t next) {
  auto const steepness = [&](std::size_t from, std::size_t to) {
    return std::abs(trace[to] - trace[from]) / static_cast<double>(to - from);
  };
  return onset(trace, peak, next) == peak && peak - start > 2 * (next - peak) &&
         10 * steepness(start, peak) < steepness(peak, next);
}

}  // namespace

std::vector<Reflection> find_reflections(std::vector<double> const& trace, Pulse const& pulse, Ruler const& ruler,
                                         double threshold_v, std::size_t most) {
  std::vector<Reflection> found;
  std::vector<std::size_t> const turns = turning_points(trace, threshold_v);
  double rest_v = 0;
  std::size_t last_front = 0;  // How long the last turn took to rise, if it was a reflection.
  for (std::size_t t = 1; t < turns.size() && found.size() < most; ++t) {
    std::size_t const peak = turns[t];
    std::size_t const start = onset(trace, turns[t - 1], peak);
    bool const swings_back = last_front > 0 && start == turns[t - 1];
    if (!swings_back) rest_v = trace[start];
    double const height = (trace[peak] - rest_v) * (trace[peak] > trace[turns[t - 1]] ? 1 : -1);
    // A slow drift that only ends where the next reflection begins is none itself.
    bool counts = height > threshold_v && !(t + 1 < turns.size() && is_cut_short(trace, start, peak, turns[t + 1]));
    if (swings_back) {
      // It is another reflection only if it soon goes well past the level before the last. After the mismatch at the
      // source, a lossy cable's own backscatter does that too.
      double const share = found.back().time_s <= near_end_widths * pulse.width_s ? 0.25 : 0.05;
      counts = counts && height > share * std::abs(found.back().amplitude_v) && peak - start <= 2 * last_front;
    }
    last_front = counts ? std::max<std::size_t>(peak - start, 4 * Pulse::samples_per_width) : 0;
    if (!counts) continue;
    double const tilt = (trace[peak + 1] - trace[peak - 1]) / 2;
    double const bend = trace[peak + 1] - 2 * trace[peak] + trace[peak - 1];
    double const shift = bend != 0 ? -tilt / bend : 0;
    double const time_s = pulse.time_s(static_cast<double>(peak) + shift);
    Reflection const reflection{time_s, ruler.distance_m(time_s), trace[peak] + tilt * shift / 2 - rest_v};
    // The mismatch at the source can swing both ways, and is listed once.
    if (found.empty() || time_s > near_end_widths * pulse.width_s) {
      found.push_back(reflection);
    } else if (height > std::abs(found.back().amplitude_v)) {
      found.back() = reflection;
    }
  }
  return found;
}

}  // namespace tonewise::echo
