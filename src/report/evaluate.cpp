#include "report/evaluate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/json/binder_results.hpp"
#include "report/tables.hpp"
#include "report/tones_csv.hpp"

namespace tonewise::report {
namespace {

std::string describe_margin(std::optional<double> margin) {
  // Least powers leave a margin of 0 dB but for rounding, which must not be shown as -0.00.
  constexpr double rounding_db = 1e-6;
  return margin ? fmt::format("{:.2f}", plant::db_of_ratio(*margin) + rounding_db) : "-";
}

/// Describes the line's worst violation of each kind.
std::string describe_violations(Evaluation const& evaluation, int line, plant::ToneGrid const& grid) {
  std::vector<std::string> parts;
  for (auto const kind :
       {Violation::Kind::budget, Violation::Kind::mask, Violation::Kind::bits, Violation::Kind::target}) {
    int count = 0;
    Violation worst{kind, line, 0, 0};
    for (Violation const& violation : evaluation.violations) {
      if (violation.kind != kind || violation.line != line) continue;
      ++count;
      if (violation.amount > worst.amount) worst = violation;
    }
    if (count == 0) continue;
    std::string const where = fmt::format("on {} tone{}, most on tone {}", count, count > 1 ? "s" : "",
                                          grid.indices[std::max(worst.tone, 0)]);
    double const db = plant::db_of_ratio(worst.amount);
    switch (kind) {
      case Violation::Kind::budget: parts.push_back(fmt::format("over its budget by {:.3g} dB", db)); break;
      case Violation::Kind::mask: parts.push_back(fmt::format("over its mask {} ({:.3g} dB)", where, db)); break;
      case Violation::Kind::bits: parts.push_back("cannot carry its bits " + where); break;
      case Violation::Kind::target:
        parts.push_back(fmt::format("misses its target by {:.3f} Mbit/s", grid.mbps(worst.amount)));
        break;
    }
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string describe_evaluation(input::Scenario const& scenario, Evaluation const& evaluation) {
  Rows rows{{"line", "Mbit/s", "dBm", "margin dB", ""}};
  for (std::size_t n = 0; n < evaluation.lines.size(); ++n) {
    LineEvaluation const& line = evaluation.lines[n];
    rows.push_back({scenario.problem.lines[n].name, fmt::format("{:.3f}", scenario.grid.mbps(line.bits_per_symbol)),
                    describe_dbm(line.power_w), describe_margin(line.margin),
                    describe_violations(evaluation, static_cast<int>(n), scenario.grid)});
  }
  std::size_t const count = evaluation.violations.size();
  return fmt::format("{}\nThe objective is {}. {}\n", aligned(rows),
                     describe_objective(scenario.problem, evaluation.objective),
                     count == 0 ? "Every limit and target holds." : fmt::format("Violations: {}.", count));
}

}  // namespace

Report evaluate_report(input::Scenario const& scenario, Evaluation const& evaluation, device::Ranks const& ranks) {
  return {describe_evaluation(scenario, evaluation),
          [&] { return result_json(scenario, evaluation, ranks); },
          {{"tones.csv",
            [&] { return tones_csv(scenario, evaluation.bits, evaluation.power_w, evaluation.symbol_power_w); }}}};
}

}  // namespace tonewise::report
