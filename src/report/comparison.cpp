#include "report/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "problem/names.hpp"
#include "report/json.hpp"
#include "report/results.hpp"
#include "support/duration.hpp"

namespace tonewise::report {
namespace {

double total_mbps(input::Scenario const& scenario, Solution const& solution) {
  std::int64_t bits = 0;
  for (LineResult const& line : solution.lines) bits += line.bits_per_symbol;
  return scenario.grid.mbps(bits);
}

}  // namespace

std::optional<double> Comparison::distance(Solution const& solution) const {
  if (!proof.bound || solution.status == Status::infeasible || solution.status == Status::not_found) return {};
  return *proof.bound == solution.objective
             ? 0
             : std::abs(*proof.bound - solution.objective) / std::max(*proof.bound, solution.objective);
}

Rows Comparison::rows() const {
  Rows table{{"algorithm", "Mbit/s", "objective", "from bound", "time", ""}};
  for (Solution const& solution : solutions) {
    std::optional<double> const gap = distance(solution);
    std::string remark(name_of(status_names, solution.status));
    if (solution.stop != Stop::converged) remark += fmt::format(", {}", name_of(stop_names, solution.stop));
    table.push_back({std::string(name_of(algorithm_names, solution.algorithm)),
                     fmt::format("{:.3f}", total_mbps(scenario, solution)), fmt::format("{:.7g}", solution.objective),
                     gap ? fmt::format("{:.3f} %", 100 * *gap) : "-", describe_duration(solution.solve_s), remark});
  }
  return table;
}

std::string Comparison::conclusion() const {
  if (proof.status == Status::infeasible)
    return "The rate targets are proved impossible; 'tonewise solve' says which conflict.";
  if (!proof.bound) return "No bound was proved.";
  return fmt::format("Proved bound on the {} objective: {}.", name_of(objective_names, scenario.problem.objective),
                     describe_objective(scenario.problem, *proof.bound));
}

std::string Comparison::csv() const {
  std::string text = "algorithm,status,stopped,objective,rate_mbps,gap,solve_s\n";
  for (Solution const& solution : solutions) {
    text += fmt::format("{},{},{},{},{},{},{}\n", name_of(algorithm_names, solution.algorithm),
                        name_of(status_names, solution.status), name_of(stop_names, solution.stop), solution.objective,
                        total_mbps(scenario, solution), number_or_null(distance(solution)).text, solution.solve_s);
  }
  return text;
}

formats::Node Comparison::document() const {
  formats::Node results = formats::Node::of_list({});
  for (Solution const& solution : solutions) {
    results.children.push_back(formats::Node::of_map({
        {"algorithm", formats::Node::of_text(name_of(algorithm_names, solution.algorithm))},
        {"status", formats::Node::of_text(name_of(status_names, solution.status))},
        {"stopped", formats::Node::of_text(name_of(stop_names, solution.stop))},
        {"objective", formats::Node::of_number(solution.objective)},
        {"rate_mbps", formats::Node::of_number(total_mbps(scenario, solution))},
        {"gap", number_or_null(distance(solution))},
        {"solve_s", formats::Node::of_number(solution.solve_s)},
        {"lines", line_results(scenario, solution)},
    }));
  }
  return with_provenance(scenario,
                         {{bound_key(scenario.problem), number_or_null(proof.bound)}, {"algorithms", results}});
}

}  // namespace tonewise::report
