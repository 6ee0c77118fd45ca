#include "tools/physics/cable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/duration.hpp"
#include "tools/physics/field_progress.hpp"

namespace tonewise::tools {
namespace {

constexpr std::array decades_hz{1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
constexpr double metres_per_km = 1e3;

// Past these two, the constants come with a warning.
constexpr double most_grid_change = 0.02;
constexpr double most_proximity = 2;

CableAtFrequency at_frequency(plant::WireCable const& line, double frequency_hz) {
  plant::PerMetre const per_metre = plant::per_metre(line, frequency_hz);
  double const nepers_per_m = std::sqrt(per_metre.impedance * per_metre.admittance).real();
  CableAtFrequency at{};
  at.frequency_hz = frequency_hz;
  at.r_ohm_per_km = metres_per_km * per_metre.impedance.real();
  at.l_h_per_km = metres_per_km * per_metre.impedance.imag() / (2 * field::pi * frequency_hz);
  at.impedance_ohm = std::sqrt(std::abs(per_metre.impedance / per_metre.admittance));
  at.loss_db_per_km = 20 * metres_per_km / std::log(10) * nepers_per_m;
  return at;
}

void warn_of_inaccuracy(field::CableConstants const& constants, device::Context const& context) {
  if (constants.grid_change > most_grid_change) {
    context.warn(
        fmt::format("a grid half as fine changes the line by {:.2g} %: raise grid", 100 * constants.grid_change));
  }
  auto const is_crowded = [](plant::Metal const& metal) {
    return metal.thickness_m == 0 && metal.proximity > most_proximity;
  };
  if (std::any_of(constants.line.metals.begin(), constants.line.metals.end(), is_crowded)) {
    context.warn("the conductors are so close that R and L may be 10 % out or more between low and high frequencies");
  }
}

}  // namespace

std::optional<CableResult> cable(input::CrossSectionFile const& file, device::Context const& context) {
  Stopwatch const clock;
  CableResult result{};
  try {
    result.constants = field::cable_constants(file.section, watched(file.settings, context.alone()));
  } catch (field::Cancelled const&) {
    return std::nullopt;
  }
  result.solve_s = clock.elapsed_s();
  warn_of_inaccuracy(result.constants, context);

  plant::WireCable const& line = result.constants.line;
  result.impedance_ohm = std::sqrt(line.l_h_per_m / line.c_f_per_m);
  result.velocity_m_per_s = 1 / std::sqrt(line.l_h_per_m * line.c_f_per_m);
  for (double const frequency_hz : decades_hz) result.frequencies.push_back(at_frequency(line, frequency_hz));
  return result;
}

}  // namespace tonewise::tools
