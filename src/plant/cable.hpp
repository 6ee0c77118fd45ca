#pragma once

#include <complex>
#include <string_view>
#include <variant>
#include <vector>

namespace tonewise::plant {

/// Per km, with f in Hz: R = (r0^4 + a f^2)^(1/4), L = (l0 + l_inf (f/fm)^b) / (1 + (f/fm)^b),
/// C = c_inf + c0 f^-ce and G = g0 f^ge.
struct RlcgCable {
  double r0_ohm, a, l0_h, l_inf_h, fm_hz, b, c_inf_f, c0_f, ce, g0_s, ge;
};

/// The model of ITU-T G.9701 Appendix I, per metre.
struct TnoCable {
  double z_inf_ohm, eta, rs_ohm, q_l, q_h, q_x, q_y, q_c, phi;
};

/// A round wire, or a tube around the others.
struct Metal {
  double radius_m;
  double thickness_m;  ///< Of a tube; 0 for a solid wire.
  double conductivity_s_per_m;
  bool carries_current;  ///< Else it has eddy currents alone.
  /// Its loss where the skin is thin, over what the line's current would lose if spread evenly around it.
  double proximity;
};

/// Metals with skin and proximity effect. The inductance is that outside them, where the skin is thin.
struct WireCable {
  double l_h_per_m, c_f_per_m, loss_tangent;
  std::vector<Metal> metals;
  /// The multipole order, not always whole, as which the metals' uneven currents fade towards low frequencies.
  double eddy_order = 1;
};

using Cable = std::variant<RlcgCable, TnoCable, WireCable>;

struct NamedCable {
  std::string_view name;
  Cable cable;
};

std::vector<NamedCable> const& named_cables();

/// A cable whose R, L, C and G per km do not depend on frequency.
Cable constant_cable(double r_ohm, double l_h, double c_f, double g_s);

struct PerMetre {
  std::complex<double> impedance;   ///< In series.
  std::complex<double> admittance;  ///< Across the pair.
};

PerMetre per_metre(Cable const& cable, double frequency_hz);

}  // namespace tonewise::plant
