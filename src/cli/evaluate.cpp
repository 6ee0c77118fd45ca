#include <fmt/format.h>

#include <algorithm>

#include "cli/command.hpp"
#include "input/spectra_file.hpp"
#include "problem/names.hpp"
#include "report/json.hpp"
#include "report/results.hpp"
#include "report/summary.hpp"
#include "tonewise/tonewise.hpp"

namespace tonewise::cli {
namespace {

bool in_decibels(Violation::Kind kind) { return kind == Violation::Kind::mask || kind == Violation::Kind::budget; }

std::optional<double> margin_db(LineEvaluation const& line) {
  return line.margin ? std::optional(plant::db_of_ratio(*line.margin)) : std::nullopt;
}

/// The worst of each kind.
std::string describe_violations(Evaluation const& evaluation, int line, plant::ToneGrid const& grid) {
  std::vector<std::string> parts;
  for (auto const kind :
       {Violation::Kind::budget, Violation::Kind::mask, Violation::Kind::bits, Violation::Kind::target}) {
    int count = 0;
    Violation worst{kind, line, 0, 0};
    for (Violation const& violation : evaluation.violations) {
      if (violation.kind != kind || violation.line != line) continue;
      ++count;
      worst = violation.amount > worst.amount ? violation : worst;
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
  report::Rows rows{{"line", "Mbit/s", "dBm", "margin dB", ""}};
  for (std::size_t n = 0; n < evaluation.lines.size(); ++n) {
    LineEvaluation const& line = evaluation.lines[n];
    std::optional<double> const margin = margin_db(line);
    rows.push_back({scenario.problem.lines[n].name, fmt::format("{:.3f}", scenario.grid.mbps(line.bits_per_symbol)),
                    report::describe_dbm(line.power_w), margin ? fmt::format("{:.2f}", *margin + 1e-6) : "-",
                    describe_violations(evaluation, static_cast<int>(n), scenario.grid)});
  }
  std::size_t const count = evaluation.violations.size();
  return fmt::format("{}\nThe objective is {}. {}\n", report::aligned(rows),
                     report::describe_objective(scenario.problem, evaluation.objective),
                     count == 0 ? "Every limit and target holds." : fmt::format("Violations: {}.", count));
}

formats::Node evaluation_document(input::Scenario const& scenario, Evaluation const& evaluation) {
  using formats::Node;
  Node lines = Node::of_list({});
  for (std::size_t n = 0; n < evaluation.lines.size(); ++n) {
    LineEvaluation const& line = evaluation.lines[n];
    lines.children.push_back(report::line_entry(scenario, n, line.bits_per_symbol, line.power_w));
    lines.children.back().put("margin_db", report::number_or_null(margin_db(line)));
  }
  Node violations = Node::of_list({});
  for (auto const& [kind, line, tone, amount] : evaluation.violations) {
    violations.children.push_back(Node::of_map({
        {"kind", Node::of_text(name_of(violation_kind_names, kind))},
        {"line", Node::of_text(scenario.problem.lines[line].name)},
        {"tone", tone < 0 ? Node() : report::count(scenario.grid.indices[tone])},
        {in_decibels(kind) ? "excess_db" : "missing_bits",
         Node::of_number(in_decibels(kind) ? plant::db_of_ratio(amount) : amount)},
    }));
  }
  return report::with_provenance(
      scenario, {{"objective", Node::of_number(evaluation.objective)}, {"lines", lines}, {"violations", violations}});
}

}  // namespace

ExitStatus evaluate_command(Arguments const& arguments) {
  if (arguments.psd.empty() && arguments.bits.empty())
    throw InputError("evaluate needs --psd FILE, --bits FILE or both");
  input::Scenario scenario = load_scenario(arguments);
  std::vector<int> const bits =
      arguments.bits.empty() ? std::vector<int>() : input::read_bits(arguments.bits, scenario);
  std::vector<double> const powers =
      arguments.psd.empty() ? std::vector<double>() : input::read_powers(arguments.psd, scenario);
  for (std::string const& file : {arguments.psd, arguments.bits}) {
    if (!file.empty()) scenario.reading.files.emplace_back(file);
  }
  if (!arguments.output.empty()) input::check_output(scenario.reading, fs::path(arguments.output) / "tones.csv");
  start_kokkos(arguments);
  Evaluation const evaluation =
      powers.empty() ? evaluate_bits(scenario.problem, bits) : evaluate(scenario.problem, powers, bits);
  deliver(arguments,
          {describe_evaluation(scenario, evaluation),
           [&] { return evaluation_document(scenario, evaluation); },
           {{"tones.csv", [&] { return report::tones_csv(scenario, evaluation.bits, evaluation.power_w); }}}});
  bool const missed = std::any_of(evaluation.violations.begin(), evaluation.violations.end(),
                                  [](Violation const& violation) { return violation.kind == Violation::Kind::target; });
  return missed ? targets_not_met : answered;
}

}  // namespace tonewise::cli
