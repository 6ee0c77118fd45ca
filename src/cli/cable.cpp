#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/command.hpp"
#include "cli/field_progress.hpp"
#include "cli/world.hpp"
#include "input/physics/cross_section_file.hpp"
#include "input/scenario/cables.hpp"
#include "report/drawing/field_picture.hpp"
#include "report/json.hpp"
#include "report/results.hpp"
#include "report/summary.hpp"

namespace tonewise::cli {
namespace {

constexpr std::array shown_frequencies_hz{1e3, 1e4, 1e5, 1e6, 1e7, 1e8};

struct AtFrequency {
  AtFrequency(plant::WireCable const& line, double frequency_hz) {
    plant::PerMetre const per_metre = plant::per_metre(line, frequency_hz);
    r_ohm_per_km = 1e3 * per_metre.impedance.real();
    l_h_per_km = 1e3 * per_metre.impedance.imag() / (2 * field::pi * frequency_hz);
    impedance_ohm = std::sqrt(std::abs(per_metre.impedance / per_metre.admittance));
    loss_db_per_km = 2e4 / std::log(10) * std::sqrt(per_metre.impedance * per_metre.admittance).real();
  }

  double r_ohm_per_km, l_h_per_km, impedance_ohm, loss_db_per_km;
};

double impedance_of(plant::WireCable const& line) { return std::sqrt(line.l_h_per_m / line.c_f_per_m); }
double velocity_of(plant::WireCable const& line) { return 1 / std::sqrt(line.l_h_per_m * line.c_f_per_m); }

std::string describe_matrix(char const* heading, Matrix const& matrix, double scale) {
  if (matrix.size() > 12) return fmt::format("{}: --json has the matrix.\n", heading);
  report::Rows rows{{heading}};
  for (std::size_t n = 0; n < matrix.size(); ++n) {
    rows[0].push_back(std::to_string(n));
    auto& row = rows.emplace_back(1, fmt::format("wire {}", n));
    for (double const value : matrix[n]) row.push_back(fmt::format("{:.3f}", scale * value));
  }
  for (auto& row : rows) row.emplace_back();
  return report::aligned(rows) + "\n";
}

std::string describe_cable(field::CrossSection const& section, field::CableConstants const& cable) {
  plant::WireCable const& line = cable.line;
  report::Rows rows{{"kHz", "ohm/km", "uH/km", "|Z0| ohm", "dB/km", ""}};
  for (double const frequency_hz : shown_frequencies_hz) {
    AtFrequency const at(line, frequency_hz);
    rows.push_back({fmt::format("{:.0f}", frequency_hz / 1e3), fmt::format("{:.1f}", at.r_ohm_per_km),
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
      impedance_of(line), velocity_of(line) / field::light_m_per_s, section.grid, 100 * cable.grid_change,
      report::aligned(rows));
}

formats::Node cable_result(input::CrossSectionFile const& file, field::CableConstants const& cable, double seconds) {
  using formats::Node;
  auto const rows_of = [](Matrix const& matrix) {
    Node rows = Node::of_list({});
    for (auto const& row : matrix) rows.children.push_back(report::numbers(row));
    return rows;
  };
  Node frequencies = Node::of_list({});
  for (double const frequency_hz : shown_frequencies_hz) {
    AtFrequency const at(cable.line, frequency_hz);
    frequencies.children.push_back(Node::of_map({{"frequency_hz", Node::of_number(frequency_hz)},
                                                 {"r_ohm_per_km", Node::of_number(at.r_ohm_per_km)},
                                                 {"l_h_per_km", Node::of_number(at.l_h_per_km)},
                                                 {"loss_db_per_km", Node::of_number(at.loss_db_per_km)}}));
  }
  return report::with_provenance("input", file.document, file.reading,
                                 {{"capacitance_f_per_m", rows_of(cable.capacitance_f_per_m)},
                                  {"inductance_h_per_m", rows_of(cable.inductance_h_per_m)},
                                  {"line_c_f_per_m", Node::of_number(cable.line.c_f_per_m)},
                                  {"line_l_h_per_m", Node::of_number(cable.line.l_h_per_m)},
                                  {"impedance_ohm", Node::of_number(impedance_of(cable.line))},
                                  {"velocity_m_per_s", Node::of_number(velocity_of(cable.line))},
                                  {"loss_tangent", Node::of_number(cable.line.loss_tangent)},
                                  {"frequencies", std::move(frequencies)},
                                  {"grid_change", Node::of_number(cable.grid_change)},
                                  {"timing", Node::of_map({{"solve_s", Node::of_number(seconds)}})}});
}

}  // namespace

ExitStatus cable_command(Arguments const& arguments) {
  formats::Node document = prepare_document(arguments);
  if (!is_leader()) return answered;
  input::CrossSectionFile file = input::read_cross_section_file(std::move(document), arguments.input);
  if (!arguments.output.empty()) input::check_output(file.reading, fs::path(arguments.output) / "cable.yaml");
  ProgressDisplay display(arguments.quiet);
  device::Ranks alone;
  watch(file.settings, display, alone);
  field::CableConstants cable{};
  try {
    cable = field::cable_constants(file.section, file.settings);
  } catch (field::Cancelled const&) {
    display.clear();
    return nothing_to_show();
  }
  display.clear();
  double const seconds = display.elapsed_s();
  if (cable.grid_change > 0.02) {
    warn(fmt::format("a grid half as fine changes the line by {:.2g} %: raise grid", 100 * cable.grid_change));
  }
  auto const is_crowded = [](plant::Metal const& metal) { return metal.thickness_m == 0 && metal.proximity > 2; };
  if (std::any_of(cable.line.metals.begin(), cable.line.metals.end(), is_crowded)) {
    warn("the conductors are so close that R and L may be 10 % out or more between low and high frequencies");
  }
  deliver(arguments, {describe_cable(file.section, cable),
                      [&] { return cable_result(file, cable, seconds); },
                      {{"cable.yaml", [&] { return input::cable_yaml(cable.line); }},
                       {"field.svg", [&] { return report::field_svg(file.section, cable.field); }}}});
  return answered;
}

}  // namespace tonewise::cli
