#include "input/file_watch.hpp"

#include "formats/checksum.hpp"

namespace tonewise::input {

ChangedFile::ChangedFile(std::string const& name)
    : std::invalid_argument(name +
                            ": the file has changed since the study began, which stops here so as not to mix the two "
                            "versions. Restore it, and a batch can go on with --resume") {}

bool FileWatch::was_steady(fs::path const& path, FileStamp const& stamp) {
  std::lock_guard const lock(mutex_);
  auto const known = versions_.find(path);
  if (known != versions_.end() && known->second.stamp == stamp && stamp_of(path) == stamp) return true;
  Version const now{stamp_of(path), formats::checksum_if_present(path)};
  if (known != versions_.end() && known->second.sha256 != now.sha256) throw ChangedFile(path.string());
  if (stamp_of(path) != stamp) return false;
  versions_[path] = now;
  return true;
}

std::string FileWatch::checksum(fs::path const& path) const {
  std::lock_guard const lock(mutex_);
  return versions_.at(path).sha256;
}

}  // namespace tonewise::input
