#include "tools/batch/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/words.hpp"
#include "tools/batch/record.hpp"
#include "tools/batch/solving.hpp"

namespace tonewise::tools {
namespace {

/// The ranks take the binders that are not done in turn.
std::vector<std::int64_t> own_binders(std::vector<char> const& done, device::Ranks const& ranks) {
  std::vector<std::int64_t> indices;
  int missing = 0;
  for (std::int64_t index = 0; index < static_cast<std::int64_t>(done.size()); ++index) {
    if (done[index] == 0 && ranks.owns(missing++)) indices.push_back(index);
  }
  return indices;
}

/// Adds up a journal's records, which come in no order.
class Tally {
 public:
  explicit Tally(input::Study const& study) : study_(study) { summary_.binders = study.size(); }

  void add(formats::BinderRecord const& record) {
    ++summary_.done;
    ++summary_.statuses[record.status];
    if (record.status == error_status && record.index < first_error_index_) {
      first_error_index_ = record.index;
      summary_.first_error = record.error;
    }
    std::vector<double>& rates = rates_mbps_[has_cases() ? record.index - record.index % study_.draws() : 0];
    if (record.rates_mbps.empty()) return;
    check_versions(record.sources);
    summary_.continuous = summary_.continuous || !record.fractional_bits.empty();
    summary_.most_tones = std::max(summary_.most_tones, record.frequencies_hz.size());
    summary_.most_lines = std::max(summary_.most_lines, record.rates_mbps.size());
    rates.insert(rates.end(), record.rates_mbps.begin(), record.rates_mbps.end());
  }

  BatchSummary finish() && {
    for (auto& [first_binder, rates] : rates_mbps_) {
      std::sort(rates.begin(), rates.end());
      BatchCase& entry = summary_.cases.emplace_back();
      if (has_cases()) entry.name = study_.describe_case(first_binder);
      entry.sorted_rates_mbps = std::move(rates);
    }
    return std::move(summary_);
  }

 private:
  bool has_cases() const { return study_.draws() > 1 || study_.has_sweep(); }

  /// Each rank keeps to one version of a file, but two ranks may have begun on either side of a change.
  void check_versions(std::string const& sources) {
    for (std::string_view const line : words_of(sources, "\n")) {
      std::size_t const space = line.find(' ');
      auto const known = checksums_.emplace(line.substr(space + 1), line.substr(0, space)).first;
      if (known->second != line.substr(0, space)) throw input::ChangedFile(known->first);
    }
  }

  input::Study const& study_;
  BatchSummary summary_;
  std::int64_t first_error_index_ = INT64_MAX;
  std::map<std::int64_t, std::vector<double>> rates_mbps_;  ///< By the first binder of their case.
  std::map<std::string, std::string> checksums_;
};

}  // namespace

double percentile_of(std::vector<double> const& sorted, double percent) {
  double const place = percent / 100 * static_cast<double>(sorted.size() - 1);
  auto const below = static_cast<std::size_t>(place);
  std::size_t const above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + (place - std::floor(place)) * (sorted[above] - sorted[below]);
}

void check_request(BatchRequest const& request, device::Ranks const& ranks) {
  if (!request.folder.empty()) return check_writable(request.folder);
  if (request.resume || ranks.size > 1) throw InputError("batch needs -o DIR to resume, or to run on several ranks");
}

std::optional<BatchResult> batch(input::Study const& study, BatchRequest const& request,
                                 device::Context const& context) {
  device::Ranks const& ranks = context.ranks;
  check_request(request, ranks);
  auto folder = std::make_unique<BatchFolder>(request.folder);
  auto const start = request.resume ? BatchFolder::Start::resume : BatchFolder::Start::afresh;
  std::vector<char> done = ranks.rank == 0 ? folder->open(study, start) : std::vector<char>(study.size());
  ranks.combine(done);
  {
    formats::JournalWriter writer(formats::Journal::file_of(folder->journal(), ranks.rank));
    solve_binders(study, own_binders(done, ranks), request.ring_depth, writer, context.alone());
  }
  // This call also waits until every rank has written its records.
  bool const cancelled = context.stop_requested();
  if (ranks.rank != 0) return std::nullopt;

  Tally tally(study);
  formats::Journal journal(folder->journal(), study.size(),
                           [&](formats::BinderRecord const& record) { tally.add(record); });
  BatchSummary summary = std::move(tally).finish();
  if (auto const failed = summary.statuses.find(error_status); failed != summary.statuses.end()) {
    if (failed->second == study.size()) {
      folder->mark_complete();
      throw InputError(fmt::format("no binder could be solved. The first: {}", summary.first_error));
    }
    context.warn(fmt::format("{} binders failed. The first: {}", failed->second, summary.first_error));
  }
  return BatchResult{std::move(summary), cancelled, std::move(journal), std::move(folder)};
}

void close_batch(BatchResult const& result) {
  if (result.is_complete()) return result.folder->mark_complete();
  if (!result.cancelled) {
    throw std::runtime_error("some ranks' records are missing: all ranks must see the same output folder");
  }
}

}  // namespace tonewise::tools
