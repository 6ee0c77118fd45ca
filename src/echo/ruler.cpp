#include "echo/ruler.hpp"

#include <algorithm>

namespace tonewise::echo {

Ruler::Ruler(Loop const& loop, Ladders const& ladders, Pulse const& pulse)
    : width_s_(pulse.width_s), omegas_{5 / pulse.width_s}, excess_per_m_(ladders.of.size()) {
  while (omegas_.back() > 0.1 * ladders.low_omega) omegas_.push_back(0.9 * omegas_.back());
  for (Part const& part : loop.parts) {
    if (part.kind != Part::Kind::cable || part.segment.tap) continue;
    double const near = ladders.of[part.segment.cable].slowness_s_per_m();
    double const far = ladders.of[part.far_cable].slowness_s_per_m();
    int const slices = part.far_cable == part.segment.cable ? 1 : 8;
    for (int slice = 0; slice < slices; ++slice) {
      stretches_.push_back({part.segment.length_m / slices, near * std::pow(far / near, (slice + 0.5) / slices),
                            2 * slice < slices ? part.segment.cable : part.far_cable});
    }
  }
  stretches_.push_back({HUGE_VAL, ladders.of[stretches_.back().cable].slowness_s_per_m(), stretches_.back().cable});
  for (Stretch const& stretch : stretches_) {
    auto& excess = excess_per_m_[stretch.cable];
    while (excess.size() < omegas_.size()) {
      double const omega = omegas_[excess.size()];
      excess.push_back(ladders.gamma_per_m(stretch.cable, omega) -
                       std::complex(0.0, omega * ladders.of[stretch.cable].slowness_s_per_m()));
    }
  }
}

double Ruler::time_s(double distance_m) const {
  double front_s = 0;
  std::vector<std::complex<double>> spectrum(omegas_.size());
  for (auto stretch = stretches_.begin(); distance_m > 0; distance_m -= stretch++->length_m) {
    double const there_and_back_m = 2 * std::min(distance_m, stretch->length_m);
    front_s += there_and_back_m * stretch->slowness_s_per_m;
    for (std::size_t n = 0; n < omegas_.size(); ++n) spectrum[n] -= there_and_back_m * excess_per_m_[stretch->cable][n];
  }
  // One factor of omega makes it the echo's slope, and the other is the step between frequencies.
  for (std::size_t n = 0; n < omegas_.size(); ++n) {
    double const scaled = omegas_[n] * width_s_;
    spectrum[n] = scaled * scaled * std::exp(spectrum[n] - spectrum.back().real() - scaled * scaled / 2);
  }
  auto const rises_at = [&](double lag_s) {
    double slope = 0;
    for (std::size_t n = 0; n < omegas_.size(); ++n)
      slope -= (spectrum[n] * std::polar(1.0, omegas_[n] * lag_s)).imag();
    return slope > 0;
  };
  double early_s = 0;
  double late_s = width_s_ / 4;
  for (; late_s * omegas_.back() < 1 && rises_at(late_s); late_s *= 1.5) early_s = late_s;
  for (int halving = 0; halving < 12; ++halving) {
    double const middle_s = (early_s + late_s) / 2;
    (rises_at(middle_s) ? early_s : late_s) = middle_s;
  }
  return front_s + early_s;
}

double Ruler::distance_m(double time_s) const {
  if (time_s <= 0) return 0;
  // By false position, between the source and where the fastest front could have been.
  double slowness = HUGE_VAL;
  for (Stretch const& stretch : stretches_) slowness = std::min(slowness, stretch.slowness_s_per_m);
  std::array<double, 2> distances{0, time_s / (2 * slowness)};
  std::array<double, 2> errors{-time_s, this->time_s(distances[1]) - time_s};
  for (int round = 0; round < 30 && errors[1] > 0; ++round) {
    double const guess = distances[0] - errors[0] * (distances[1] - distances[0]) / (errors[1] - errors[0]);
    double const error = this->time_s(guess) - time_s;
    if (std::abs(error) < 1e-3 * width_s_ + 1e-5 * time_s) return guess;
    distances.at(error > 0 ? 1 : 0) = guess;
    errors.at(error > 0 ? 1 : 0) = error;
  }
  return distances.at(std::abs(errors[0]) < std::abs(errors[1]) ? 0 : 1);
}

}  // namespace tonewise::echo
