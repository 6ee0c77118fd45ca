#include "field/electrostatics.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <utility>

namespace tonewise::field {

Electrostatics::Electrostatics(CrossSection const& section, Settings const& settings)
    : box_(box_of(section)),
      settings_(settings),
      solver_(Solver::make(box_, settings, alone_)),
      links_(links_of(box_, {0, section.grid})),
      wires_(section.wires.size()),
      line_charges_(wires_) {
  line_charges_[section.pair[0]] = 1;
  if (section.pair[1] != the_shield) line_charges_[section.pair[1]] = -1;
  std::size_t const modes = wires_ + (section.shield ? 0 : 1 + 2 * rim_of(section).harmonics);
  patterns_.resize(modes);
  for (std::size_t mode = 0; mode < modes; ++mode) {
    for (Link const& link : links_) patterns_[mode].push_back(pattern(mode, link));
  }
  Matrix response;
  std::vector<double> potential;
  for (std::size_t mode = 0; mode < modes; ++mode) {
    std::vector<double> amplitudes(modes);
    amplitudes[mode] = 1;
    response.push_back(times(patterns_, solve(amplitudes, potential)));
  }
  let_rim_float(response);

  // Without a shield, a common potential costs no charge. Give it a cost, and take that out of the inverse.
  double const common = section.shield ? 0 : 1.0 / static_cast<double>(wires_);
  auto const shifted = [](Matrix matrix, double by) {
    for (auto& row : matrix) std::for_each(row.begin(), row.end(), [by](double& value) { value += by; });
    return matrix;
  };
  elastance_ = shifted(inverse(shifted(capacitance_, common)), -common);
}

double Electrostatics::angle(Link const& link) const {
  Point const& centre = box_.conductors[link.holder].shape.centre;
  return std::atan2(link.end[2] - centre[2], link.end[0] - centre[0]);
}

double Electrostatics::pattern(std::size_t mode, Link const& link) const {
  if (link.holder != static_cast<int>(std::min(mode, wires_))) return 0;
  if (mode <= wires_) return 1;
  std::size_t const order = (mode - wires_ + 1) / 2;
  double const phase = static_cast<double>(order) * angle(link);
  return (mode - wires_) % 2 == 1 ? std::cos(phase) : std::sin(phase);
}

std::vector<double> Electrostatics::solve(std::vector<double> const& amplitudes, std::vector<double>& potential) {
  std::vector<double> ends(links_.size());
  potential.assign(box_.axes[0].nodes * box_.plane_nodes(), 0);
  for (std::size_t mode = 0; mode < amplitudes.size(); ++mode) {
    for (std::size_t n = 0; n < links_.size(); ++n) ends[n] += amplitudes[mode] * patterns_[mode][n];
  }
  for (std::size_t n = 0; n < links_.size(); ++n) potential[links_[n].node] += links_[n].weight * ends[n];
  Convergence const convergence = solver_->solve(potential);
  if (convergence.outcome == Convergence::Outcome::cancelled) throw Cancelled{};
  require_converged(convergence, settings_);
  for (std::size_t n = 0; n < links_.size(); ++n) ends[n] = links_[n].weight * (ends[n] - potential[links_[n].node]);
  return ends;
}

void Electrostatics::let_rim_float(Matrix const& response) {
  auto const mean = [&](std::size_t a, std::size_t b) { return (response[a][b] + response[b][a]) / 2; };
  std::size_t const harmonics = response.size() - wires_;
  Matrix rim = zeros(harmonics, harmonics);
  Matrix coupling = zeros(wires_, harmonics);
  for (std::size_t a = 0; a < harmonics; ++a) {
    for (std::size_t b = 0; b < harmonics; ++b) rim[a][b] = mean(wires_ + a, wires_ + b);
    for (std::size_t wire = 0; wire < wires_; ++wire) coupling[wire][a] = mean(wire, wires_ + a);
    std::size_t const order = (a + 1) / 2;
    rim[a][a] += pi * static_cast<double>(order) * box_.permittivity;
  }
  for (auto const& row : inverse(rim)) {
    for (double& amplitude : rim_amplitudes_.emplace_back(times(coupling, row))) amplitude = -amplitude;
  }
  capacitance_ = zeros(wires_, wires_);
  for (std::size_t a = 0; a < wires_; ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      double value = mean(a, b);
      for (std::size_t h = 0; h < harmonics; ++h) value += coupling[a][h] * rim_amplitudes_[h][b];
      capacitance_[a][b] = capacitance_[b][a] = value;
    }
  }
}

double Electrostatics::line_capacitance() const { return 1 / dot(line_charges_, times(elastance_, line_charges_)); }

Electrostatics::LineField Electrostatics::line_field() {
  LineField field;
  std::vector<double> amplitudes = field.wire_potentials = times(elastance_, line_charges_);
  for (double const amplitude : times(rim_amplitudes_, field.wire_potentials)) amplitudes.push_back(amplitude);
  std::vector<double> const fluxes = solve(amplitudes, field.potential);

  // By Parseval's theorem, from the harmonics of the links' fluxes, as far as the grid resolves them.
  std::vector<std::vector<std::complex<double>>> harmonics;
  for (Conductor const& conductor : box_.conductors) {
    double const cells = conductor.shape.half[0] / box_.axes[0].spacing();
    harmonics.emplace_back(1 + static_cast<std::size_t>(std::clamp(cells, 2.0, 64.0)));
  }
  for (std::size_t n = 0; n < links_.size(); ++n) {
    std::complex<double> const turn = std::polar(1.0, angle(links_[n]));
    std::complex<double> term = fluxes[n];
    for (auto& sum : harmonics[links_[n].holder]) sum += std::exchange(term, term * turn);
  }
  for (auto const& sums : harmonics) {
    double& crowding = field.crowding.emplace_back(-std::norm(sums[0]));
    for (auto const& sum : sums) crowding += 2 * std::norm(sum);
  }

  for (std::size_t wire = 0; wire < wires_; ++wire) box_.conductors[wire].potential = field.wire_potentials[wire];
  box_.conductors.back().potential = rim_amplitudes_.empty() ? 0 : NAN;
  fill_held_nodes(box_, {0, box_.axes[0].nodes}, field.potential);
  return field;
}

}  // namespace tonewise::field
