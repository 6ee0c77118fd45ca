#include "report/json/physics_results.hpp"

#include <nlohmann/json.hpp>

#include "report/json/document.hpp"

namespace tonewise::report {
namespace {

Json loop_entry(input::EchoFile const& file, tools::EchoResult const& result, std::size_t loop) {
  Json reflections = Json::array();
  for (echo::Reflection const& each : result.reflections[loop]) {
    reflections.push_back({{"time_s", each.time_s},
                           {"distance_m", each.distance_m},
                           {"amplitude_v", each.amplitude_v},
                           {"sign", each.amplitude_v > 0 ? 1 : -1}});
  }
  echo::Plan const& plan = file.loops[loop].plan;
  echo::Trace const& trace = result.traces[loop];
  return {{"name", file.names[loop]},        {"reflections", reflections},
          {"degree", plan.degree},           {"elements", plan.total_elements},
          {"steps", plan.steps(file.pulse)}, {"step_s", file.pulse.sample_s() / plan.steps_per_sample},
          {"resolved", trace.is_resolved()}, {"unresolved_v", trace.unresolved_v}};
}

Json immittance_entry(echo::Immittance const& terms) {
  return {{"constant", terms.loss}, {"slope", terms.storage}, {"residues", terms.residues}};
}

Json fit_entry(input::EchoFile const& file, std::size_t cable) {
  constexpr double hz_per_omega = 1 / echo::two_pi;
  echo::Ladder const& ladder = file.ladders.of[cable];
  return {{"cable", file.cable_names[cable]},
          {"band_hz", {hz_per_omega * file.ladders.low_omega, hz_per_omega * file.ladders.high_omega}},
          {"loss_error", ladder.attenuation_error},
          {"delay_error", ladder.delay_error},
          {"impedance_error", ladder.impedance_error},
          {"poles_per_s", file.ladders.poles},
          {"z_ohm_per_m", immittance_entry(ladder.of.at(echo::current))},
          {"y_s_per_m", immittance_entry(ladder.of.at(echo::voltage))}};
}

}  // namespace

std::string result_json(input::CrossSectionFile const& file, tools::CableResult const& result,
                        device::Ranks const& ranks) {
  field::CableConstants const& cable = result.constants;
  Json frequencies = Json::array();
  for (tools::CableAtFrequency const& at : result.frequencies) {
    frequencies.push_back({{"frequency_hz", at.frequency_hz},
                           {"r_ohm_per_km", at.r_ohm_per_km},
                           {"l_h_per_km", at.l_h_per_km},
                           {"loss_db_per_km", at.loss_db_per_km}});
  }
  Json const fields = {{"capacitance_f_per_m", cable.capacitance_f_per_m},
                       {"inductance_h_per_m", cable.inductance_h_per_m},
                       {"line_c_f_per_m", cable.line.c_f_per_m},
                       {"line_l_h_per_m", cable.line.l_h_per_m},
                       {"impedance_ohm", result.impedance_ohm},
                       {"velocity_m_per_s", result.velocity_m_per_s},
                       {"loss_tangent", cable.line.loss_tangent},
                       {"frequencies", frequencies},
                       {"grid_change", cable.grid_change},
                       {"timing", {{"solve_s", result.solve_s}}}};
  return with_provenance(fields, "input", file.document, file.reading, ranks);
}

std::string result_json(input::BoxFile const& file, tools::PoissonResult const& result, device::Ranks const& ranks) {
  field::Potential const& potential = result.potential;
  Json const timing = {{"solve_s", potential.total_s},
                       {"compute_s", potential.total_s - potential.transfer_s},
                       {"transfer_s", potential.transfer_s}};
  Json const fields = {{"iterations", potential.convergence.iterations},
                       {"residual", potential.convergence.residual},
                       {"removed_mean", number_or_null(potential.removed_mean)},
                       {"largest_error", number_or_null(result.largest_error)},
                       {"conductor_fluxes", potential.fluxes},
                       {"timing", timing}};
  return with_provenance(fields, "input", file.document, file.reading, ranks);
}

std::string result_json(input::EchoFile const& file, tools::EchoResult const& result, device::Ranks const& ranks) {
  Json loops = Json::array();
  for (std::size_t n = 0; n < result.traces.size(); ++n) loops.push_back(loop_entry(file, result, n));
  Json fits = Json::array();
  for (std::size_t cable = 0; cable < file.cable_names.size(); ++cable) fits.push_back(fit_entry(file, cable));
  Json const fields = {{"loops", loops}, {"fits", fits}, {"timing", {{"solve_s", result.solve_s}}}};
  return with_provenance(fields, "input", file.document, file.reading, ranks);
}

}  // namespace tonewise::report
