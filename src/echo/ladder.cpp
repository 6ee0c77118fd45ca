#include "echo/ladder.hpp"

#include <algorithm>

#include "support/dense.hpp"

namespace tonewise::echo {
namespace {

using Complex = std::complex<double>;

constexpr int fitted_points = 96;
constexpr double poles_per_decade = 2;

/// A term is left out unless it lowers the error by about this share of the loss, since each one costs time.
constexpr double least_gain = 1e-3;

/// The published cable models are not causal, so no ladder can follow both their loss and their phase. Loss comes
/// first.
constexpr double phase_weight = 0.25;

/// Least squares over the chosen columns alone.
std::vector<double> fit_chosen(Matrix const& columns, std::vector<double> const& target,
                               std::vector<std::size_t> const& chosen) {
  Matrix basis;
  for (std::size_t const column : chosen) basis.push_back(columns[column]);
  Matrix gram;
  for (auto const& column : basis) gram.push_back(times(basis, column));
  return times(inverse(gram), times(basis, target));
}

/// Least squares with no negative coefficient, by Lawson and Hanson's active set, for columns of unit length. The first
/// two are taken whatever they gain.
std::vector<double> fit_non_negative(Matrix const& columns, std::vector<double> const& target, double enough) {
  std::vector<double> weights(columns.size());
  std::vector<std::size_t> chosen{0, 1};
  for (std::size_t round = 0; round < 4 * columns.size(); ++round) {
    while (!chosen.empty()) {
      std::vector<double> const best = fit_chosen(columns, target, chosen);
      double step = 1;
      std::size_t blocking = chosen.size();
      for (std::size_t n = 0; n < chosen.size(); ++n) {
        double const now = weights[chosen[n]];
        if (best[n] >= 0 || now / (now - best[n]) >= step) continue;
        step = now / (now - best[n]);
        blocking = n;
      }
      for (std::size_t n = 0; n < chosen.size(); ++n) weights[chosen[n]] += step * (best[n] - weights[chosen[n]]);
      if (blocking == chosen.size()) break;
      weights[chosen[blocking]] = 0;
      chosen.erase(chosen.begin() + static_cast<std::ptrdiff_t>(blocking));
    }
    std::vector<double> left = target;
    for (std::size_t const column : chosen) {
      for (std::size_t row = 0; row < left.size(); ++row) left[row] -= weights[column] * columns[column][row];
    }
    std::vector<double> gains = times(columns, left);
    for (std::size_t const column : chosen) gains[column] = 0;
    auto const most = std::max_element(gains.begin(), gains.end());
    if (!(*most > enough)) break;
    chosen.push_back(most - gains.begin());
  }
  return weights;
}

/// Errors count as they change the wave: against `loss_angles`, the attenuation per radian of both equations together.
Immittance fit(std::vector<double> const& omegas, std::vector<Complex> const& values,
               std::vector<double> const& loss_angles, std::vector<double> const& poles) {
  // Else a branch could stand in for all the storage, and the wave's front would be endlessly fast.
  double const least_storage = 0.7 * values.back().imag() / omegas.back();
  Matrix columns(2 + poles.size());
  std::vector<double> target;
  for (std::size_t n = 0; n < omegas.size(); ++n) {
    Complex const s(0, omegas[n]);
    auto const add = [&, scale = 1 / (std::abs(values[n]) * loss_angles[n])](std::vector<double>& to, Complex value) {
      to.push_back(scale * value.real());
      to.push_back(scale * phase_weight * value.imag());
    };
    add(target, values[n] - s * least_storage);
    add(columns[0], 1);
    add(columns[1], s);
    for (std::size_t k = 0; k < poles.size(); ++k) add(columns[2 + k], s / (s + poles[k]));
  }
  std::vector<double> lengths;
  for (auto& column : columns) {
    lengths.push_back(std::sqrt(dot(column, column)));
    for (double& value : column) value /= lengths.back();
  }
  std::vector<double> weights = fit_non_negative(columns, target, least_gain * std::sqrt(omegas.size()));
  for (std::size_t n = 0; n < weights.size(); ++n) weights[n] = std::max(weights[n], 0.0) / lengths[n];
  return {weights[0], least_storage + weights[1], {weights.begin() + 2, weights.end()}};
}

Ladder fit_cable(plant::Cable const& cable, std::vector<double> const& omegas, std::vector<double> const& poles) {
  constexpr double least_loss_angle = 1e-6;
  std::vector<Complex> admittances;
  std::vector<Complex> impedances;
  std::vector<double> loss_angles;
  for (double const omega : omegas) {
    auto const [z, y] = plant::per_metre(cable, omega / two_pi);
    admittances.push_back(y);
    impedances.push_back(z);
    loss_angles.push_back(std::max(z.real() / std::abs(z) + y.real() / std::abs(y), least_loss_angle));
  }
  Ladder ladder{{fit(omegas, admittances, loss_angles, poles), fit(omegas, impedances, loss_angles, poles)}};
  for (std::size_t n = 0; n < omegas.size(); ++n) {
    Complex const y = ladder.of[voltage].at({0, omegas[n]}, poles);
    Complex const z = ladder.of[current].at({0, omegas[n]}, poles);
    Complex const wanted = std::sqrt(impedances[n]) * std::sqrt(admittances[n]);
    Complex const error = std::sqrt(z) * std::sqrt(y) - wanted;
    auto const note = [](double& largest, double share) { largest = std::max(largest, std::abs(share)); };
    note(ladder.attenuation_error, error.real() / std::max(wanted.real(), least_loss_angle * wanted.imag()));
    note(ladder.delay_error, error.imag() / wanted.imag());
    note(ladder.impedance_error, std::abs(std::sqrt(z / impedances[n] * admittances[n] / y) - 1.0));
  }
  return ladder;
}

}  // namespace

Complex Immittance::at(Complex s, std::vector<double> const& poles) const {
  Complex sum = loss + s * storage;
  for (std::size_t k = 0; k < residues.size(); ++k) sum += residues[k] * s / (s + poles[k]);
  return sum;
}

Ladders::Ladders(std::vector<plant::Cable> const& cables, Pulse const& pulse)
    // The pulse's spectrum is down to 1 % at 3 / width.
    : low_omega(0.5 / std::max(pulse.duration_s, 10 * pulse.width_s)), high_omega(3 / pulse.width_s) {
  // A faster pole would shorten the time step.
  poles.push_back(4 * high_omega);
  while (poles.back() > 2 * low_omega) poles.push_back(poles.back() * std::pow(10, -1 / poles_per_decade));
  std::vector<double> omegas(fitted_points);
  for (int n = 0; n < fitted_points; ++n)
    omegas[n] = low_omega * std::pow(high_omega / low_omega, n / (fitted_points - 1.0));
  for (plant::Cable const& cable : cables) of.push_back(fit_cable(cable, omegas, poles));
}

Complex Ladders::gamma_per_m(int cable, double omega) const {
  return std::sqrt(of[cable].of[voltage].at({0, omega}, poles)) *
         std::sqrt(of[cable].of[current].at({0, omega}, poles));
}

}  // namespace tonewise::echo
