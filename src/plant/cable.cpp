#include "plant/cable.hpp"

#include <cmath>

namespace tonewise::plant {
namespace {

constexpr double pi = 3.14159265358979323846;
constexpr double mu0 = 4e-7 * pi;
using Complex = std::complex<double>;

PerMetre evaluate(RlcgCable const& c, double f) {
  double const omega = 2 * pi * f;
  double const transition = std::pow(f / c.fm_hz, c.b);
  double const r = std::pow(std::pow(c.r0_ohm, 4) + c.a * f * f, 0.25);
  double const l = (c.l0_h + c.l_inf_h * transition) / (1 + transition);
  double const capacitance = c.c_inf_f + c.c0_f * std::pow(f, -c.ce);
  return {Complex(r, omega * l) / 1000.0, Complex(c.g0_s * std::pow(f, c.ge), omega * capacitance) / 1000.0};
}

PerMetre evaluate(TnoCable const& c, double f) {
  constexpr double light_m_per_s = 3e8;  // As the model rounds it.
  Complex const j_omega(0, 2 * pi * f);
  double const l_inf = c.z_inf_ohm / (c.eta * light_m_per_s);
  double const c0 = 1 / (c.eta * light_m_per_s * c.z_inf_ohm);
  double const q_s = 1 / (c.q_h * c.q_h * c.q_l);
  Complex const u = j_omega / (c.q_h * c.q_h * 4 * pi * c.rs_ohm / mu0);
  Complex const skin =
      std::sqrt(std::pow(q_s * c.q_x, 2) + 2.0 * u * (q_s * q_s + u * c.q_y) / (q_s * q_s / c.q_x + u * c.q_y));
  return {j_omega * l_inf + c.rs_ohm * (1 - q_s * c.q_x + skin),
          j_omega * c0 * ((1 - c.q_c) * std::pow(Complex(1, f), -2 * c.phi / pi) + c.q_c)};
}

/// I1(z) / (z I0(z)), for z on the diagonal of the complex plane.
Complex bessel_ratio(Complex z) {
  if (std::abs(z) > 60) return (1.0 - (0.5 + (0.125 + (0.125 + 25.0 / 128 / z) / z) / z) / z) / z;
  Complex ratio = 0;
  for (int order = 20 + static_cast<int>(std::abs(z)); order > 0; --order) ratio = 1.0 / (2.0 * order + z * z * ratio);
  return ratio;
}

/// The net current meets the exact impedance of a wire or a thin tube. The uneven part meets that of a multipole's eddy
/// currents, which is the same where the skin is thin, and an inductance of mu0 / (4 pi order) where it is thick.
Complex internal_impedance(Metal const& metal, double order, double f) {
  Complex const j_omega_mu(0, 2 * pi * f * mu0);
  Complex const wavenumber = std::sqrt(j_omega_mu * metal.conductivity_s_per_m);
  double const even = metal.carries_current ? 1 : 0;
  if (metal.thickness_m > 0) {
    Complex const tube =
        wavenumber / (2 * pi * metal.radius_m * metal.conductivity_s_per_m * std::tanh(wavenumber * metal.thickness_m));
    return even * tube + (metal.proximity - even) / (1.0 / tube + 4 * pi * order / j_omega_mu);
  }
  Complex const z = wavenumber * metal.radius_m;
  double const direct = 1 / (pi * metal.radius_m * metal.radius_m * metal.conductivity_s_per_m);
  Complex const eddy = order - 1 + std::sqrt((order + 1) * (order + 1) + z * z);  // Nearly z I_(n-1)(z) / I_n(z).
  return even * direct / (2.0 * bessel_ratio(z)) + (metal.proximity - even) * j_omega_mu / (2 * pi * eddy);
}

PerMetre evaluate(WireCable const& c, double f) {
  Complex impedance(0, 2 * pi * f * c.l_h_per_m);
  for (Metal const& metal : c.metals) impedance += internal_impedance(metal, c.eddy_order, f);
  return {impedance, 2 * pi * f * c.c_f_per_m * Complex(c.loss_tangent, 1)};
}

}  // namespace

std::vector<NamedCable> const& named_cables() {
  static std::vector<NamedCable> const cables{
      {"awg24", RlcgCable{174.55888, 0.053073481, 617.29539e-6, 478.97099e-6, 553760, 1.1529766, 50e-9, 0, 0,
                          234.87476e-15, 1.38}},
      {"awg26",
       RlcgCable{286.17578, 0.14769620, 675.36888e-6, 488.95186e-6, 806338.63, 0.92930728, 49e-9, 0, 0, 43e-9, 0.70}},
      {"bt-dwug", RlcgCable{179, 0.03589, 695e-6, 585e-6, 1e6, 1.2, 55e-9, 1e-9, 0.1, 0.5e-9, 1.033}},
      {"b05a", TnoCable{105.0694, 0.6976, 0.1871, 1.5315, 0.7415, 1, 0, 1.0016, -0.2356}},
      {"cat5", TnoCable{98, 0.690464, 0.1659, 2.15, 0.859450, 0.5, 0.722636, 0, 0.973846e-3}},
      {"t05u", TnoCable{125.636455, 0.729623, 0.18, 1.666050, 0.74, 0.848761, 1.207166, 0, 1.762056e-3}},
      {"t05b", TnoCable{132.348256, 0.675449, 0.1705, 1.789725, 0.725776, 0.799306, 1.030832, 0, 0.005222e-3}},
      {"t05h", TnoCable{98.369783, 0.681182, 0.1708, 1.7, 0.65, 0.777307, 1.5, 0, 3.023930e-3}},
  };
  return cables;
}

Cable constant_cable(double r_ohm, double l_h, double c_f, double g_s) {
  return RlcgCable{r_ohm, 0, l_h, l_h, 1, 0, c_f, 0, 0, g_s, 0};
}

PerMetre per_metre(Cable const& cable, double frequency_hz) {
  return std::visit([&](auto const& model) { return evaluate(model, frequency_hz); }, cable);
}

}  // namespace tonewise::plant
