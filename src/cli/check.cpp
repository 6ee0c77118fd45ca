#include <fmt/format.h>

#include "balance/plan.hpp"
#include "cli/command.hpp"
#include "problem/names.hpp"
#include "report/json.hpp"

namespace tonewise::cli {

ExitStatus check_command(Arguments const& arguments) {
  input::Scenario const scenario = prepare_run(arguments);
  Problem const& problem = scenario.problem;
  balance::Plan const plan = balance::make_plan(problem, scenario.options);
  std::string_view const algorithm = name_of(algorithm_names, plan.algorithm);
  char const* const search =
      plan.proof.kind == balance::ProofPlan::Kind::none ? "none" : (plan.engine.exhaustive ? "exhaustive" : "bounded");
  auto const workspace_bytes = static_cast<double>(plan.workspace_bytes);
  // The gains, some twenty pooled loadings a tone in the pools and in the master program, and the program itself.
  double const host_bytes = 8.0 * static_cast<double>(problem.gains.size() + 60 * problem.noise_w.size()) + 20e6;
  if (arguments.json) {
    using formats::Node;
    print(report::to_json(Node::of_map({{"lines", Node::of_number(static_cast<double>(problem.lines.size()))},
                                        {"tones", Node::of_number(problem.tones)},
                                        {"algorithm", Node::of_text(algorithm)},
                                        {"search", Node::of_text(search)},
                                        {"workspace_bytes", Node::of_number(workspace_bytes)},
                                        {"memory_bytes", Node::of_number(workspace_bytes + host_bytes)},
                                        {"rough_time_s", Node::of_number(plan.rough_seconds)},
                                        {"scenario", scenario.document}})));
  } else {
    print(
        fmt::format("{}# {} lines on {} tones. Algorithm: {}. Search: {}.\n"
                    "# Memory: about {:.0f} MB, of which the workspace is {} bytes. Time: roughly {}.\n",
                    formats::to_yaml(scenario.document), problem.lines.size(), problem.tones, algorithm, search,
                    (workspace_bytes + host_bytes) / 1e6, plan.workspace_bytes, describe_duration(plan.rough_seconds)));
  }
  return answered;
}

}  // namespace tonewise::cli
