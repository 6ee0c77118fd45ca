#pragma once

#include <vector>

#include "formats/journal.hpp"
#include "input/study.hpp"

namespace tonewise::tools {

/// The journal in a batch's output folder, and the rules for starting it and going on with it.
class BatchFolder {
 public:
  BatchFolder(fs::path const& output, input::Study const& study) : folder_(output / "journal"), study_(study) {}
  ~BatchFolder();
  BatchFolder(BatchFolder const&) = delete;
  BatchFolder& operator=(BatchFolder const&) = delete;

  fs::path const& journal() const { return folder_; }

  /// For one rank only. Locks the journal, and returns a flag for each binder that is solved in it. Throws InputError
  /// if it would lose an unfinished batch, or mix results from before and after a change to the study or its files.
  std::vector<char> open(bool resume);
  void mark_complete() const;

 private:
  std::vector<char> recall() const;

  fs::path folder_;
  input::Study const& study_;
  int lock_ = -1;
};

}  // namespace tonewise::tools
