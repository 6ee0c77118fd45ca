#pragma once

#include "field/cross_section.hpp"
#include "field/network.hpp"
#include "field/solver.hpp"

namespace tonewise::field {

/// A small matrix, as its rows.
using Matrix = std::vector<std::vector<double>>;

/// Thrown when the settings' keep_going stops a solve.
struct Cancelled {};

/// A cross-section's response to the potentials of its wires. Capacitances are over that of the vacuum, eps0.
///
/// Open space is exact up to the rim's harmonics. Each is solved for like one more conductor; space adds pi n times the
/// permittivity to the capacitance of harmonic n; and then they all float.
class Electrostatics {
 public:
  Electrostatics(CrossSection const& section, Settings const& settings);

  /// Maxwell's matrix: the wires' charges for their potentials. Without a shield its rows sum to zero.
  Matrix const& capacitance() const { return capacitance_; }
  /// Its inverse. Without a shield, the pseudo-inverse, which holds for charges that sum to zero.
  Matrix const& elastance() const { return elastance_; }
  double line_capacitance() const;

  /// The nodes' potentials, with unit charges on the line.
  struct LineField {
    std::vector<double> potential;
    std::vector<double> wire_potentials;
    /// For each wire and then the rim: the mean square of its surface charge, over that of an even unit charge.
    std::vector<double> crowding;
  };

  LineField line_field();

 private:
  /// The potential at a link's end when one wire or harmonic is at 1 and the rest are at 0.
  double pattern(std::size_t mode, Link const& link) const;
  double angle(Link const& link) const;
  /// Returns each link's flux.
  std::vector<double> solve(std::vector<double> const& amplitudes, std::vector<double>& potential);
  /// From each mode's charges on all the modes, finds the wires' capacitance and the rim's amplitudes.
  void let_rim_float(Matrix const& response);

  Box box_;
  Settings settings_;
  device::Ranks alone_;
  std::unique_ptr<Solver> solver_;
  std::vector<Link> links_;
  std::size_t wires_;
  std::vector<double> line_charges_;
  Matrix patterns_;        ///< By mode and link.
  Matrix rim_amplitudes_;  ///< By harmonic, for each wire's potential.
  Matrix capacitance_;
  Matrix elastance_;
};

}  // namespace tonewise::field
