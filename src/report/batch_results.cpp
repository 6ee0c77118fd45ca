#include "report/batch_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/arrays/hdf5_writer.hpp"
#include "formats/text/table.hpp"
#include "problem/names.hpp"
#include "report/drawing/page.hpp"
#include "report/json.hpp"
#include "report/results.hpp"
#include "support/words.hpp"

namespace tonewise::report {
namespace {

constexpr std::array percents{1, 10, 50, 90, 99};

/// Interpolated between neighbouring ranks.
double percentile(std::vector<double> const& sorted, double percent) {
  double const place = percent / 100 * static_cast<double>(sorted.size() - 1);
  auto const below = static_cast<std::size_t>(place);
  return sorted[below] + (place - std::floor(place)) * (sorted[std::min(below + 1, sorted.size() - 1)] - sorted[below]);
}

/// A key under lines[*] gives each line's row the value of its own entry.
std::string varied_cells(input::Study const& study, input::Study::Values const& values,
                         std::optional<std::size_t> entry) {
  std::vector<std::string> const headings = study.columns();
  std::string cells;
  for (std::size_t i = 0; i < headings.size(); ++i) {
    std::vector<std::string> const own = i < values.size() ? values[i] : std::vector<std::string>();
    bool const by_line =
        entry && *entry < own.size() && headings[i].rfind('*') == 6 && headings[i].rfind("lines[*]", 0) == 0;
    std::string const text = by_line ? own[*entry] : fmt::format("{}", fmt::join(own, " "));
    cells += (parse_number(text) ? text : formats::csv_text(text)) + ",";
  }
  return cells;
}

}  // namespace

formats::BinderRecord record_of(input::Study const& study, BinderRun const& run) {
  formats::BinderRecord record{run.index, "error", run.error, "", run.sources, {}, {}, {}, {}};
  if (!run.scenario || !run.solution) {
    std::string error = run.error;
    std::replace(error.begin(), error.end(), '\n', ' ');
    record.rows =
        fmt::format("{},{}error,,,,,,,{}\n", run.index, varied_cells(study, run.values, {}), formats::csv_text(error));
    return record;
  }
  Solution const& solution = *run.solution;
  record.status = name_of(status_names, solution.status);
  std::vector<input::LineLayout> const lines = run.scenario->own_lines();
  for (std::size_t n = 0; n < lines.size(); ++n) {
    record.rates_mbps.push_back(run.scenario->grid.mbps(solution.lines[n].bits_per_symbol));
    record.rows += fmt::format(
        "{},{}{},{},{},{},{},{},{},\n", run.index, varied_cells(study, run.values, lines[n].entry), record.status,
        formats::csv_text(lines[n].name), record.rates_mbps.back(), solution.lines[n].power_w,
        number_or_null(solution.bound).text, number_or_null(solution.gap).text, solution.solve_s);
  }
  record.frequencies_hz = run.scenario->grid.frequencies_hz;
  record.bits.assign(solution.bits.begin(), solution.bits.end());
  record.power_w = solution.power_w;
  return record;
}

BatchResults::BatchResults(input::Study const& study, fs::path const& journal)
    : study_(study), journal_(journal, study.size(), [this](formats::BinderRecord const& record) { note(record); }) {
  for (auto& entry : rates_) std::sort(entry.second.begin(), entry.second.end());
}

void BatchResults::note(formats::BinderRecord const& record) {
  ++done_;
  ++statuses_[record.status];
  if (record.status == "error" && record.index < first_error_index_) {
    first_error_index_ = record.index;
    first_error_ = record.error;
  }
  if (record.rates_mbps.empty()) return;
  most_tones_ = std::max(most_tones_, record.frequencies_hz.size());
  most_lines_ = std::max(most_lines_, record.rates_mbps.size());
  // Without draws, each case is one binder, and only all of them together make a distribution.
  auto& rates = rates_[study_.draws() > 1 ? record.index - record.index % study_.draws() : -1];
  rates.insert(rates.end(), record.rates_mbps.begin(), record.rates_mbps.end());
}

Rows BatchResults::rows() const {
  Rows table{{"Mbit/s of", "lines"}};
  for (int const percent : percents) table[0].push_back(fmt::format("{} %", percent));
  for (auto const& [first, rates] : rates_) {
    auto& row = table.emplace_back(
        std::vector{first < 0 ? "all binders" : study_.describe_case(first), std::to_string(rates.size())});
    for (int const percent : percents) row.push_back(fmt::format("{:.3f}", percentile(rates, percent)));
  }
  for (auto& row : table) row.emplace_back();
  return table;
}

std::string BatchResults::conclusion() const {
  std::vector<std::string> parts;
  for (auto const& [status, binders] : statuses_) parts.push_back(fmt::format("{} {}", binders, status));
  return fmt::format("{} of {} binders are done{}{}.{}", done_, study_.size(), parts.empty() ? "" : ": ",
                     fmt::join(parts, ", "), done_ < study_.size() ? " Go on with --resume." : "");
}

formats::Node BatchResults::document() const {
  formats::Node by_status = formats::Node::of_map({});
  for (auto const& [status, binders] : statuses_) by_status.put(status, count(binders));
  formats::Node cases = formats::Node::of_list({});
  for (auto const& [first, rates] : rates_) {
    formats::Node by_percent = formats::Node::of_map({});
    for (int const percent : percents)
      by_percent.put(std::to_string(percent), formats::Node::of_number(percentile(rates, percent)));
    cases.children.push_back(formats::Node::of_map(
        {{"case", first < 0 ? formats::Node() : formats::Node::of_text(study_.describe_case(first))},
         {"lines", count(rates.size())},
         {"rate_mbps_percentiles", by_percent}}));
  }
  return formats::Node::of_map({{"format_version", count(format_version)},
                                {"binders", count(study_.size())},
                                {"done", count(done_)},
                                {"statuses", by_status},
                                {"cases", cases},
                                {"build", build_entry()},
                                {"study", study_.document()}});
}

std::string BatchResults::report_html() const {
  Page page(study_.path().filename().string() + ": a batch of binders");
  page.paragraph(conclusion());
  Rows const table = rows();
  Chart chart{"The lines' rates", "rate (Mbit/s)", "lines at or under it (%)", {}, {0}, {0, 100}, 900, 420};
  for (auto const& entry : rates_) {
    if (chart.series.size() == limit_style) break;
    Series& series =
        chart.series.emplace_back(Series{table[chart.series.size() + 1][0], {}, static_cast<int>(chart.series.size())});
    for (int step = 0; step <= 200; ++step)
      series.points.emplace_back(percentile(entry.second, step / 2.0), step / 2.0);
  }
  page.figures({to_svg(chart)});
  if (rates_.size() > chart.series.size())
    page.paragraph("The plot shows the first seven cases, and the table all of them.");
  page.heading("Percentiles");
  page.table(table);
  page.listing("The study", formats::to_yaml(study_.document()));
  return page.html();
}

void BatchResults::stage_files(StagedFiles& files, fs::path const& folder) const {
  std::ofstream csv(files.stage(folder / "results.csv"), std::ios::binary);
  csv << "index,";
  for (std::string const& heading : study_.columns()) csv << formats::csv_text(heading) << ',';
  csv << "status,name,rate_mbps,power_w,bound,gap,time_s,error\n";
  formats::Hdf5Writer spectra(files.stage(folder / "spectra.h5"));
  auto const binders = static_cast<std::size_t>(done_);
  std::size_t const index = spectra.add("index", {binders}, formats::Hdf5Writer::Type::int64);
  std::size_t const frequency = spectra.add("frequency_hz", {binders, most_tones_});
  std::size_t const bits = spectra.add("bits", {binders, most_tones_, most_lines_}, formats::Hdf5Writer::Type::int8);
  std::size_t const power = spectra.add("power_w", {binders, most_tones_, most_lines_});
  std::size_t row = 0;
  journal_.each([&](formats::BinderRecord const& record) {
    csv << record.rows;
    auto const padded = [](auto const& values, std::size_t width, std::size_t to_width, std::size_t to_size,
                           double padding) {
      std::vector<double> result(to_size, padding);
      for (std::size_t i = 0; i < values.size(); ++i) result[i / width * to_width + i % width] = values[i];
      return result;
    };
    spectra.write(index, row, {static_cast<double>(record.index)});
    spectra.write(frequency, row, padded(record.frequencies_hz, 1, 1, most_tones_, NAN));
    spectra.write(bits, row, padded(record.bits, record.rates_mbps.size(), most_lines_, most_tones_ * most_lines_, -1));
    spectra.write(power, row++,
                  padded(record.power_w, record.rates_mbps.size(), most_lines_, most_tones_ * most_lines_, NAN));
  });
  finish_writing(csv, folder / "results.csv");
  if (!spectra.finish())
    throw std::runtime_error((folder / "spectra.h5").string() +
                             ": cannot be written; the disk may be full. Go on with --resume");
}

}  // namespace tonewise::report
