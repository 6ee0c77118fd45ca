#pragma once

#include "field/electrostatics.hpp"
#include "plant/cable.hpp"

namespace tonewise::field {

inline constexpr double vacuum_f_per_m = 8.8541878128e-12;
inline constexpr double light_m_per_s = 299792458;

struct CableConstants {
  Matrix capacitance_f_per_m;
  Matrix inductance_h_per_m;  ///< Outside the metal.
  plant::WireCable line;
  /// The greater relative change in the line's L and C on a grid half as fine.
  double grid_change;
  Electrostatics::LineField field;
};

/// Solves with the insulation for C, and without it for L = mu0 eps0 / C and the crowding of the currents.
CableConstants cable_constants(CrossSection const& section, Settings const& settings);

}  // namespace tonewise::field
