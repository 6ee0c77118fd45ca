#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "io/field.hpp"

namespace tonewise::io {

namespace fs = std::filesystem;

/// Throws InputError unless it is a regular file that can be read.
std::ifstream open_input(fs::path const& path);

std::string sha256_of(fs::path const& path);

/// "absent" for a file that cannot be read.
std::string checksum_if_present(fs::path const& path);

/// In lower case, with its dot.
std::string extension_of(fs::path const& path);

/// What reading one document has touched and noticed.
struct Reading {
  /// The readable file that `field` names, relative to `folder`, or failing that for a `--set` to the working
  /// folder. It is added to `files`.
  fs::path locate(Field const& field);

  fs::path folder;
  std::vector<fs::path> files;
  std::vector<std::string> warnings;
};

/// Throws InputError if files cannot be made in `folder`, so that a long run does not find out at its end.
void check_writable(fs::path const& folder);

/// The same for one file, which also must not be one that was read.
void check_output(Reading const& reading, fs::path const& path);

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
  void commit();

 private:
  std::vector<std::pair<fs::path, fs::path>> staged_;  ///< (temporary, final)
};

/// Throws, naming `path` and the cause, if anything written to `stream` was lost.
void finish_writing(std::ofstream& stream, fs::path const& path);

}  // namespace tonewise::io
