#include "report/physics/cable.hpp"

#include <fmt/format.h>

#include "input/scenario/cables.hpp"
#include "report/drawing/field_picture.hpp"
#include "report/json/physics_results.hpp"
#include "report/tables.hpp"

namespace tonewise::report {
namespace {

constexpr std::size_t most_printed_wires = 12;

std::string describe_matrix(char const* heading, std::vector<std::vector<double>> const& matrix, double scale) {
  if (matrix.size() > most_printed_wires) return fmt::format("{}: --json has the matrix.\n", heading);
  Rows rows{{heading}};
  for (std::size_t n = 0; n < matrix.size(); ++n) {
    rows[0].push_back(std::to_string(n));
    auto& row = rows.emplace_back(1, fmt::format("wire {}", n));
    for (double const value : matrix[n]) row.push_back(fmt::format("{:.3f}", scale * value));
  }
  for (auto& row : rows) row.emplace_back();
  return aligned(rows) + "\n";
}

std::string describe_cable(field::CrossSection const& section, tools::CableResult const& result) {
  field::CableConstants const& cable = result.constants;
  plant::WireCable const& line = cable.line;
  Rows rows{{"kHz", "ohm/km", "uH/km", "|Z0| ohm", "dB/km", ""}};
  for (tools::CableAtFrequency const& at : result.frequencies) {
    rows.push_back({fmt::format("{:.0f}", at.frequency_hz / 1e3), fmt::format("{:.1f}", at.r_ohm_per_km),
                    fmt::format("{:.1f}", 1e6 * at.l_h_per_km), fmt::format("{:.1f}", at.impedance_ohm),
                    fmt::format("{:.2f}", at.loss_db_per_km), ""});
  }
  return fmt::format(
      "{}{}The line of wire {} and {}{}: {:.3f} pF/m, {:.2f} nH/m, {:.2f} ohm, {:.4f} of the speed of light.\n"
      "On {} nodes across; half as many change it by {:.2g} %.\n\n{}",
      describe_matrix("C in pF/m", cable.capacitance_f_per_m, 1e12),
      describe_matrix("L in nH/m", cable.inductance_h_per_m, 1e9), section.pair[0],
      section.pair[1] == field::the_shield ? "the shield" : fmt::format("wire {}", section.pair[1]),
      section.wires.size() > 2 ? ", as 'pair' chooses" : "", 1e12 * line.c_f_per_m, 1e9 * line.l_h_per_m,
      result.impedance_ohm, result.velocity_m_per_s / field::light_m_per_s, section.grid, 100 * cable.grid_change,
      aligned(rows));
}

}  // namespace

Report cable_report(input::CrossSectionFile const& file, tools::CableResult const& result, device::Ranks const& ranks) {
  return {describe_cable(file.section, result),
          [&] { return result_json(file, result, ranks); },
          {{"cable.yaml", [&] { return input::cable_yaml(result.constants.line); }},
           {"field.svg", [&] { return field_svg(file.section, result.constants.field); }}}};
}

}  // namespace tonewise::report
