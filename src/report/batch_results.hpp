#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/journal.hpp"
#include "input/study.hpp"
#include "report/summary.hpp"

namespace tonewise::report {

/// One binder on its way through a batch. Without a solution, `error` says why.
struct BinderRun {
  std::int64_t index = 0;
  input::Study::Values values{};
  std::optional<input::Scenario> scenario{};
  std::optional<Solution> solution{};
  std::string error{};
  std::string sources{};
};

formats::BinderRecord record_of(input::Study const& study, BinderRun const& run);

/// What a batch's journal adds up to.
class BatchResults {
 public:
  BatchResults(input::Study const& study, fs::path const& journal);

  std::int64_t done() const { return done_; }
  std::int64_t count_of(std::string const& status) const {
    return statuses_.count(status) > 0 ? statuses_.at(status) : 0;
  }
  std::string const& first_error() const { return first_error_; }

  /// Percentiles of the lines' rates, for each scenario and combination of swept values.
  Rows rows() const;
  std::string conclusion() const;
  formats::Node document() const;
  std::string report_html() const;

  /// results.csv and spectra.h5, a binder at a time.
  void stage_files(StagedFiles& files, fs::path const& folder) const;

 private:
  void note(formats::BinderRecord const& record);

  input::Study const& study_;
  std::int64_t done_ = 0;
  std::map<std::string, std::int64_t> statuses_;
  std::int64_t first_error_index_ = INT64_MAX;
  std::string first_error_;
  std::size_t most_tones_ = 0;
  std::size_t most_lines_ = 0;
  std::map<std::int64_t, std::vector<double>> rates_;  ///< Sorted, by the first binder of their case.
  formats::Journal journal_;
};

}  // namespace tonewise::report
