#pragma once

#include <map>
#include <mutex>
#include <stdexcept>
#include <string>

#include "support/files.hpp"

namespace tonewise::input {

/// A file was saved while a study ran. It is no InputError, since it ends the study and not just one binder.
class ChangedFile : public std::invalid_argument {
 public:
  explicit ChangedFile(std::string const& name);
};

/// Keeps a study to one version of each file that its binders read.
class FileWatch {
 public:
  /// `stamp` is from before the file was read. False if the file has been saved since, with the same content or for the
  /// first time, so that it must be read again. Throws ChangedFile if it differs from what earlier binders had.
  bool was_steady(fs::path const& path, FileStamp const& stamp);

  /// Of the version that the binders have had. The file must have been steady once.
  std::string checksum(fs::path const& path) const;

 private:
  struct Version {
    FileStamp stamp;
    std::string sha256;
  };

  mutable std::mutex mutex_;
  std::map<fs::path, Version> versions_;
};

}  // namespace tonewise::input
