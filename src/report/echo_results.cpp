#include "report/echo_results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/text/table.hpp"
#include "report/drawing/echo_chart.hpp"
#include "report/drawing/page.hpp"
#include "report/json.hpp"
#include "report/results.hpp"

namespace tonewise::report {
namespace {

constexpr std::size_t most_listed = 100;
constexpr std::size_t most_printed = 20;
constexpr std::size_t most_drawn = 48;
constexpr double hz_per_omega = 1 / echo::two_pi;

Rows reflection_rows(std::vector<echo::Reflection> const& reflections, std::size_t most) {
  Rows rows{{"reflection", "us", "metres", "volts", ""}};
  for (std::size_t n = 0; n < std::min(reflections.size(), most); ++n) {
    echo::Reflection const& each = reflections[n];
    char const* const remark =
        each.of_source ? "the source's mismatch" : (each.amplitude_v > 0 ? "positive" : "negative");
    rows.push_back({std::to_string(n + 1), fmt::format("{:.4f}", 1e6 * each.time_s + 1e-9),
                    fmt::format("{:.2f}", each.distance_m), fmt::format("{:+.5f}", each.amplitude_v), remark});
  }
  return rows;
}

formats::Node loop_entry(std::string const& name, echo::Plan const& plan, echo::Pulse const& pulse,
                         echo::Trace const& trace, std::vector<echo::Reflection> const& reflections) {
  formats::Node list = formats::Node::of_list({});
  for (echo::Reflection const& each : reflections) {
    list.children.push_back(formats::Node::of_map({{"time_s", formats::Node::of_number(each.time_s)},
                                                   {"distance_m", formats::Node::of_number(each.distance_m)},
                                                   {"amplitude_v", formats::Node::of_number(each.amplitude_v)},
                                                   {"sign", count(each.amplitude_v > 0 ? 1 : -1)}}));
  }
  return formats::Node::of_map({{"name", formats::Node::of_text(name)},
                                {"reflections", std::move(list)},
                                {"degree", count(plan.degree)},
                                {"elements", count(plan.total_elements)},
                                {"steps", count(plan.steps(pulse))},
                                {"step_s", formats::Node::of_number(pulse.sample_s() / plan.steps_per_sample)},
                                {"resolved", formats::Node::of_boolean(trace.is_resolved())},
                                {"unresolved_v", formats::Node::of_number(trace.unresolved_v)}});
}

}  // namespace

EchoResults::EchoResults(input::EchoFile const& file, std::vector<echo::Trace> traces, double solve_s)
    : file_(file), traces_(std::move(traces)), solve_s_(solve_s) {
  for (std::size_t n = 0; n < traces_.size(); ++n) {
    reflections_.push_back(echo::find_reflections(traces_[n].reflected_v, file.loops[n].loop, file.ladders, file.pulse,
                                                  file.threshold_v, most_listed));
  }
}

std::string EchoResults::describe_run() const {
  if (file_.loops.size() > 1) return fmt::format("{} loops in {:.3g} s.", file_.loops.size(), solve_s_);
  echo::Plan const& plan = file_.loops[0].plan;
  return fmt::format("{:.0f} elements of degree {} and {:.0f} steps, in {:.3g} s.", plan.total_elements, plan.degree,
                     plan.steps(file_.pulse), solve_s_);
}

std::string EchoResults::describe_fit(std::size_t cable) const {
  echo::Ladder const& ladder = file_.ladders.of[cable];
  if (std::max({ladder.attenuation_error, ladder.delay_error, ladder.impedance_error}) < 1e-6) return "";
  return fmt::format(
      "{} is fitted from {:.3g} to {:.3g} MHz within {:.2g} % in loss, {:.2g} % in delay and {:.2g} % in impedance.",
      file_.cable_names[cable], 1e-6 * hz_per_omega * file_.ladders.low_omega,
      1e-6 * hz_per_omega * file_.ladders.high_omega, 100 * ladder.attenuation_error, 100 * ladder.delay_error,
      100 * ladder.impedance_error);
}

std::string EchoResults::text() const {
  std::string text;
  for (std::size_t n = 0; n < traces_.size(); ++n) {
    if (file_.is_batch) text += file_.names[n] + ":\n";
    text += reflections_[n].empty() ? fmt::format("No reflection reaches {:g} V.\n", file_.threshold_v)
                                    : aligned(reflection_rows(reflections_[n], most_printed));
    text += reflections_[n].size() > most_printed ? "There are more: --json lists the first 100.\n\n" : "\n";
  }
  text += describe_run() + "\n";
  for (std::size_t cable = 0; cable < file_.cable_names.size(); ++cable) {
    if (std::string const fit = describe_fit(cable); !fit.empty()) text += fit + "\n";
  }
  return text;
}

formats::Node EchoResults::result() const {
  formats::Node loops = formats::Node::of_list({});
  for (std::size_t n = 0; n < traces_.size(); ++n) {
    loops.children.push_back(loop_entry(file_.names[n], file_.loops[n].plan, file_.pulse, traces_[n], reflections_[n]));
  }
  formats::Node fits = formats::Node::of_list({});
  for (std::size_t cable = 0; cable < file_.cable_names.size(); ++cable) {
    echo::Ladder const& ladder = file_.ladders.of[cable];
    auto const side = [&](echo::Equation equation) {
      echo::Immittance const& terms = ladder.of.at(equation);
      return formats::Node::of_map({{"constant", formats::Node::of_number(terms.loss)},
                                    {"slope", formats::Node::of_number(terms.storage)},
                                    {"residues", numbers(terms.residues)}});
    };
    fits.children.push_back(formats::Node::of_map(
        {{"cable", formats::Node::of_text(file_.cable_names[cable])},
         {"band_hz", numbers({hz_per_omega * file_.ladders.low_omega, hz_per_omega * file_.ladders.high_omega})},
         {"loss_error", formats::Node::of_number(ladder.attenuation_error)},
         {"delay_error", formats::Node::of_number(ladder.delay_error)},
         {"impedance_error", formats::Node::of_number(ladder.impedance_error)},
         {"poles_per_s", numbers(file_.ladders.poles)},
         {"z_ohm_per_m", side(echo::current)},
         {"y_s_per_m", side(echo::voltage)}}));
  }
  return with_provenance("input", file_.document, file_.reading,
                         {{"loops", std::move(loops)},
                          {"fits", std::move(fits)},
                          {"timing", formats::Node::of_map({{"solve_s", formats::Node::of_number(solve_s_)}})}});
}

std::string EchoResults::echo_svg() const {
  return to_svg(echo_chart(file_, traces_, reflections_, 0, std::min<std::size_t>(traces_.size(), limit_style))) + "\n";
}

std::string EchoResults::report_html() const {
  Page page("Echoes of " + file_.reading.files[0].filename().string());
  page.paragraph(fmt::format("A Gaussian pulse of 1 V, with a standard deviation of {:g} ns. {}",
                             1e9 * file_.pulse.width_s, describe_run()));
  for (std::size_t cable = 0; cable < file_.cable_names.size(); ++cable) {
    if (std::string const fit = describe_fit(cable); !fit.empty()) page.paragraph(fit);
  }
  if (traces_.size() > most_drawn)
    page.paragraph(fmt::format("The first {} are shown. echo.csv has them all.", most_drawn));
  for (std::size_t n = 0; n < std::min(traces_.size(), most_drawn); ++n) {
    if (file_.is_batch) page.heading(file_.names[n]);
    if (!traces_[n].is_resolved()) page.paragraph("The mesh does not resolve this trace.");
    page.figures({to_svg(echo_chart(file_, traces_, reflections_, n, n + 1))});
    if (!reflections_[n].empty()) page.table(reflection_rows(reflections_[n], most_listed));
  }
  page.listing("The input", formats::to_yaml(file_.document));
  return page.html();
}

void EchoResults::write_traces(fs::path const& folder, StagedFiles& files) const {
  for (auto const& [name, heading, values] : {std::tuple("echo.csv", "reflected_v", &echo::Trace::reflected_v),
                                              std::tuple("through.csv", "through_v", &echo::Trace::through_v)}) {
    std::ofstream stream(files.stage(folder / name), std::ios::binary);
    stream << "time_s," << heading << (file_.is_batch ? ",loop\n" : "\n");
    for (std::size_t n = 0; n < traces_.size(); ++n) {
      std::string const label = file_.is_batch ? "," + formats::csv_text(file_.names[n]) : "";
      double sample = 0;
      for (double const volts : traces_[n].*values) {
        stream << fmt::format("{:.12g},{}{}\n", file_.pulse.time_s(sample++), std::abs(volts) < 1e-30 ? 0 : volts,
                              label);
      }
    }
    finish_writing(stream, folder / name);
  }
}

}  // namespace tonewise::report
