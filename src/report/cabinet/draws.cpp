#include "report/cabinet/draws.hpp"

#include <fmt/format.h>

#include "report/json/cabinet_results.hpp"
#include "tools/batch/batch.hpp"

namespace tonewise::report {
namespace {

using tools::percentile_of;

Rows draw_rows(tools::DrawsResult const& result) {
  Rows rows{{"line", "target", "met in", result.net ? "least net Mbit/s" : "least Mbit/s", "10 %", "median", "group"}};
  for (tools::DrawsResult::Line const& line : result.lines) {
    auto const rate = [&](double percent) { return fmt::format("{:.3f}", percentile_of(line.sorted_mbps, percent)); };
    bool const targeted = line.target_mbps > 0;
    double const share = static_cast<double>(line.draws_met) / static_cast<double>(line.sorted_mbps.size());
    rows.push_back({line.name, targeted ? fmt::format("{:g}", line.target_mbps) : "-",
                    targeted ? describe_percent(share) : "-", rate(0), rate(10), rate(50), line.group});
  }
  return rows;
}

std::string describe_draws(tools::DrawsResult const& result) {
  std::vector<double> const& objectives = result.sorted_objectives;
  std::string text = fmt::format(
      "Over {} draws, the objective goes from {:.7g} to {:.7g}, with a median of {:.7g}.\nEvery target is met in {} of "
      "them.",
      objectives.size(), objectives.front(), objectives.back(), percentile_of(objectives, 50), result.draws_all_met);
  if (result.draws_over_limits > 0)
    text += fmt::format(" A mask or a budget is broken in {}.", result.draws_over_limits);
  return text;
}

std::string draws_html(input::Study const& study, tools::DrawsResult const& result) {
  Page page(study.path().filename().string() + ": settings over the draws");
  page.paragraph(describe_draws(result));
  BarChart chart{"Rates over the draws",
                 result.net ? "net Mbit/s" : "Mbit/s",
                 {"from 10 to 90 %", "from least to most"},
                 "target"};
  for (tools::DrawsResult::Line const& line : result.lines) {
    std::vector<double> const& mbps = line.sorted_mbps;
    chart.rows.push_back(
        {line.name, {{percentile_of(mbps, 10), percentile_of(mbps, 90)}, {mbps.front(), mbps.back()}}, {}});
    if (line.target_mbps > 0) chart.rows.back().marks.push_back(line.target_mbps);
  }
  page.figures({to_svg(chart)});
  page.table(draw_rows(result));
  return page.html();
}

}  // namespace

Report draws_report(input::Study const& study, tools::DrawsResult const& result, device::Ranks const& ranks) {
  return {fmt::format("{}\n{}\n", aligned(draw_rows(result)), describe_draws(result)),
          [&] { return result_json(study, result, ranks); },
          {{"report.html", [&] { return draws_html(study, result); }}}};
}

}  // namespace tonewise::report
