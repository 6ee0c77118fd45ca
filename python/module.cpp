// The compiled half of the Python package. Its users call tonewise/__init__.py, and never this.

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "balance/solver.hpp"
#include "input/scenario/scenario.hpp"
#include "owner_thread.hpp"
#include "problem/limits.hpp"
#include "problem/names.hpp"
#include "tone/precoder/precoder.hpp"
#include "tools/algorithms.hpp"
#include "tools/evaluate.hpp"
#include "tools/memory.hpp"
#include "tools/solve.hpp"
#include "version.hpp"

namespace py = pybind11;

namespace tonewise::python {
namespace {

template <class T>
using Input = py::array_t<T, py::array::c_style | py::array::forcecast>;

constexpr std::chrono::milliseconds signal_check_interval{30};

OwnerThread& owner() {
  static auto* const thread = new OwnerThread;  // Never destroyed: a forked child has no thread to join.
  return *thread;
}

/// Runs `job(context)` on the owner thread, without the GIL. On Ctrl-C it cancels the job and waits for its end.
template <class Job>
void hand_over(Job const& job) {
  enum State { waiting, running, cancelled };
  auto const state = std::make_shared<std::atomic<State>>(waiting);
  std::future<void> done = owner().submit([state, &job] {
    State expected = waiting;
    if (!state->compare_exchange_strong(expected, running)) return;
    device::Context context;
    context.cancelled = [&] { return *state == cancelled || owner().closed(); };
    job(context);
  });
  for (;;) {
    {
      py::gil_scoped_release const released;
      if (done.wait_for(signal_check_interval) == std::future_status::ready) break;
    }
    if (PyErr_CheckSignals() == 0) continue;
    if (state->exchange(cancelled) == running) {
      py::gil_scoped_release const released;
      done.wait();
    }
    throw py::error_already_set();
  }
  done.get();
}

template <class T>
std::vector<T> to_vector(Input<T> const& array) {
  return {array.data(), array.data() + array.size()};
}

template <class T>
py::array_t<T> by_tone(std::vector<T> const& values, Problem const& problem) {
  return py::array_t<T>({static_cast<std::size_t>(problem.tones), problem.lines.size()}, values.data());
}

template <class Table>
auto named(Table const& table, char const* argument, std::string const& name) {
  return tools::value_named(table, name, "tonewise", argument);
}

input::Scenario from_arrays(Input<double> const& gains, Input<double> const& noise, Input<double> const& mask,
                            std::vector<std::tuple<double, double, double, double, int>> const& lines,
                            std::string const& bit_loading) {
  input::Scenario scenario;
  scenario.problem = {static_cast<int>(gains.shape(0)), {}, to_vector(gains), to_vector(noise), to_vector(mask)};
  scenario.problem.bit_loading = named(bit_loading_names, "bit_loading", bit_loading);
  bool const continuous = is_continuous(scenario.problem);
  for (auto const& [budget, gap, weight, target, max_bits] : lines) {
    scenario.problem.lines.push_back({"line" + std::to_string(scenario.problem.lines.size() + 1), budget, gap, weight,
                                      continuous ? 0 : static_cast<std::int64_t>(target), max_bits,
                                      continuous ? target : 0});
  }
  return scenario;
}

input::Scenario from_file(std::string const& path, std::vector<std::string> const& settings) {
  input::Scenario scenario;
  // HDF5 also needs all its calls to come from one thread.
  hand_over([&](device::Context const& context) {
    scenario = input::read_outline(input::read_document(path, settings), path);
    input::build_gains(scenario, tone::device_precoder(context));
  });
  return scenario;
}

using GroupArguments = std::vector<std::pair<std::vector<int>, double>>;

/// Returns each group's singular tones.
std::vector<std::vector<int>> zero_force_arrays(input::Scenario& scenario, Input<Amplitude> const& channel,
                                                GroupArguments const& groups, bool upstream) {
  Vectoring vectoring{{}, upstream};
  for (auto const& [lines, residual] : groups) vectoring.groups.push_back({lines, residual});
  std::vector<Amplitude> const amplitudes = to_vector(channel);
  std::vector<std::vector<int>> singular;
  hand_over(
      [&](device::Context const& /*context*/) { singular = zero_force(scenario.problem, amplitudes, vectoring); });
  return singular;
}

using Word = std::optional<std::string>;

void configure(input::Scenario& scenario, Word const& objective, Word const& algorithm, Word const& search,
               std::optional<double> tolerance, std::optional<double> time_limit_s) {
  if (objective) scenario.problem.objective = named(objective_names, "objective", *objective);
  if (algorithm) scenario.options.algorithm = named(algorithm_names, "algorithm", *algorithm);
  if (search) scenario.options.search = named(search_names, "search", *search);
  scenario.options.tolerance = tolerance.value_or(scenario.options.tolerance);
  scenario.options.time_limit_s = time_limit_s.value_or(scenario.options.time_limit_s);
}

py::dict solve_scenario(input::Scenario const& scenario) {
  using namespace py::literals;
  Solution s;
  hand_over([&](device::Context const& context) {
    validate_all_but_gains(scenario.problem);  // Only then can the solve be planned.
    tools::MemoryNeed const need = tools::memory_to_solve(scenario, scenario.options.algorithm, context);
    s = tools::within_memory(scenario, need, context.ranks, [&] { return tools::solve(scenario, context).solution; });
  });
  s = balance::as_libraries_give(std::move(s), scenario.problem, scenario.options.tolerance);
  std::vector<double> power_prices;
  std::vector<double> rate_prices;
  for (LineResult const& line : s.lines) {
    power_prices.push_back(line.power_price);
    rate_prices.push_back(line.rate_price);
  }
  return py::dict("algorithm"_a = name_of(algorithm_names, s.algorithm), "status"_a = name_of(status_names, s.status),
                  "stopped"_a = name_of(stop_names, s.stop), "objective"_a = s.objective, "bound"_a = s.bound,
                  "rounded_bound"_a = s.rounded_bound, "gap"_a = s.gap, "target_share_bound"_a = s.target_share_bound,
                  "bits"_a = by_tone(s.bits, scenario.problem), "power"_a = by_tone(s.power_w, scenario.problem),
                  "power_price"_a = py::array(py::cast(power_prices)),
                  "rate_price"_a = py::array(py::cast(rate_prices)), "solve_s"_a = s.solve_s,
                  "symbol_power"_a = by_tone(s.symbol_power_w, scenario.problem),
                  "fractional_bits"_a = by_tone(s.fractional_bits, scenario.problem), "duality_gap"_a = s.duality_gap,
                  "bit_loading"_a = name_of(bit_loading_names, scenario.problem.bit_loading));
}

py::tuple evaluate_scenario(input::Scenario const& scenario, Input<double> const& power,
                            Input<double> const& symbol_power, Input<int> const& bits) {
  tools::EvaluateRequest const request{{to_vector(power), to_vector(symbol_power)}, to_vector(bits)};
  Evaluation e;
  hand_over([&](device::Context const& context) {
    validate_all_but_gains(scenario.problem);
    tools::MemoryNeed const need = tools::memory_to_evaluate(scenario, request, context);
    e = tools::within_memory(scenario, need, context.ranks,
                             [&] { return tools::evaluate(scenario, request, context); });
  });
  std::vector<double> margins;
  for (LineEvaluation const& line : e.lines) margins.push_back(line.margin.value_or(NAN));
  py::list violations;
  for (auto const& [kind, line, tone, amount] : e.violations) {
    violations.append(py::make_tuple(name_of(violation_kind_names, kind), line,
                                     tone < 0 ? std::nullopt : std::optional(tone), amount));
  }
  return py::make_tuple(e.objective, by_tone(e.bits, scenario.problem), by_tone(e.power_w, scenario.problem), margins,
                        violations, by_tone(e.symbol_power_w, scenario.problem),
                        by_tone(e.fractional_bits, scenario.problem));
}

}  // namespace
}  // namespace tonewise::python

// NOLINTNEXTLINE: the macro's own names.
PYBIND11_MODULE(_core, module) {
  using namespace tonewise::python;
  using tonewise::input::Scenario;
  module.attr("version") = TONEWISE_VERSION;
  module.attr("unlimited_bits") = tonewise::unlimited_bits;
  py::class_<Scenario>(module, "Scenario")
      .def_static("from_arrays", from_arrays)
      .def_static("from_file", from_file)
      .def("zero_force", zero_force_arrays)
      .def("configure", configure)
      .def("solve", solve_scenario)
      .def("evaluate", evaluate_scenario)
      .def("tones", [](Scenario const& scenario) { return scenario.problem.tones; })
      .def("warnings", [](Scenario const& scenario) { return scenario.reading.warnings; })
      .def("names", [](Scenario const& scenario) {
        std::vector<std::string> names;
        for (auto const& line : scenario.problem.lines) names.push_back(line.name);
        return names;
      });
  module.def("close", [] { owner().close(); });
}
