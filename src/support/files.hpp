#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace tonewise {

namespace fs = std::filesystem;

/// Empty if the file can be read.
std::string why_unreadable(fs::path const& path);

/// Throws InputError unless it is a regular file that can be read.
std::ifstream open_input(fs::path const& path);

/// In lower case, with its dot.
std::string extension_of(fs::path const& path);

/// Throws InputError if files cannot be made in `folder`, so that a long run does not find out at its end.
void check_writable(fs::path const& folder);

/// Files that appear whole and together at commit(), or not at all. Until then earlier ones stay as they are.
class StagedFiles {
 public:
  StagedFiles() = default;
  ~StagedFiles();
  StagedFiles(StagedFiles const&) = delete;
  StagedFiles& operator=(StagedFiles const&) = delete;

  /// A temporary path beside `path`, for the caller to write.
  fs::path stage(fs::path const& path);
  void write(fs::path const& path, std::string_view content);
  /// Has commit() delete a file of an earlier run that this one does not replace.
  void remove(fs::path const& path) { stale_.push_back(path); }
  void commit();

 private:
  std::vector<std::pair<fs::path, fs::path>> staged_;  ///< (temporary, final)
  std::vector<fs::path> stale_;
};

/// Throws, naming `path` and the cause, if anything written to `stream` was lost.
void finish_writing(std::ofstream& stream, fs::path const& path);

}  // namespace tonewise
