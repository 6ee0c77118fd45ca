#include "io/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

#include "io/words.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::io {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

/// Empty if the file can be read.
std::string why_unreadable(fs::path const& path) {
  std::error_code error;
  fs::file_status const status = fs::status(path, error);
  if (error) return error.message();
  if (!fs::is_regular_file(status)) return fs::is_directory(status) ? "it is a folder" : "it is not a regular file";
  return access(path.c_str(), R_OK) == 0 ? "" : last_error();
}

[[noreturn]] void cannot_write(fs::path const& path, std::string const& cause) {
  throw std::runtime_error(fmt::format("{}: cannot be written: {}", path.string(), cause));
}

}  // namespace

std::ifstream open_input(fs::path const& path) {
  std::string const cause = why_unreadable(path);
  if (!cause.empty()) throw InputError(fmt::format("{}: cannot be read: {}", path.string(), cause));
  return std::ifstream(path, std::ios::binary);
}

std::string sha256_of(fs::path const& path) {
  std::ifstream stream = open_input(path);
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> const context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  bool fine = context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) == 1;
  for (std::vector<char> block(1U << 16U); fine && stream;) {
    stream.read(block.data(), static_cast<std::streamsize>(block.size()));
    fine = !stream.bad() && EVP_DigestUpdate(context.get(), block.data(), stream.gcount()) == 1;
  }
  std::array<unsigned char, 32> digest{};
  if (!fine || EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) != 1) {
    throw std::runtime_error(fmt::format("{}: its checksum cannot be computed", path.string()));
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string checksum_if_present(fs::path const& path) {
  return why_unreadable(path).empty() ? sha256_of(path) : "absent";
}

std::string extension_of(fs::path const& path) { return lower_case(path.extension().string()); }

fs::path Reading::locate(Field const& field) {
  fs::path path = folder / field.text();
  std::error_code error;
  bool const typed = field.node().origin.is_setting();
  if (typed && !fs::exists(path, error) && fs::exists(field.text(), error)) path = field.text();
  std::string const cause = why_unreadable(path);
  if (!cause.empty()) field.fail(fmt::format("cannot be read as {}: {}", path.string(), cause));
  if (std::find(files.begin(), files.end(), path) == files.end()) files.push_back(path);
  return path;
}

void check_writable(fs::path const& folder) {
  std::error_code error;
  fs::path existing = fs::absolute(folder.empty() ? "." : folder);
  while (!fs::exists(existing, error) && existing.has_relative_path()) existing = existing.parent_path();
  if (!fs::is_directory(existing, error)) {
    throw InputError(fmt::format("{}: cannot be written: {} is not a folder", folder.string(), existing.string()));
  }
  if (access(existing.c_str(), W_OK | X_OK) != 0) {
    throw InputError(fmt::format("{}: cannot be written: {}", folder.string(), last_error()));
  }
}

void check_output(Reading const& reading, fs::path const& path) {
  check_writable(path.parent_path());
  for (fs::path const& source : reading.files) {
    std::error_code absent;
    if (fs::equivalent(source, path, absent)) {
      throw InputError(fmt::format("{}: this run reads that file, so it will not be written over", path.string()));
    }
  }
}

StagedFiles::~StagedFiles() {
  std::error_code ignored;
  for (auto const& [temporary, path] : staged_) fs::remove(temporary, ignored);
}

fs::path StagedFiles::stage(fs::path const& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) cannot_write(path, "it is a folder");
  if (fs::is_other(path, error)) cannot_write(path, "it is not a regular file");
  error.clear();
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
  if (error) cannot_write(path, error.message());
  staged_.emplace_back(path.parent_path() / fmt::format(".{}.{}.part", path.filename().string(), getpid()), path);
  return staged_.back().first;
}

void StagedFiles::write(fs::path const& path, std::string_view content) {
  std::ofstream stream(stage(path), std::ios::binary);
  stream << content;
  finish_writing(stream, path);
}

void StagedFiles::commit() {
  for (auto const& [temporary, path] : staged_) {
    int const descriptor = open(temporary.c_str(), O_RDONLY | O_CLOEXEC);
    std::string const cause = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL) ? "" : last_error();
    if (descriptor >= 0) close(descriptor);
    if (!cause.empty()) cannot_write(path, cause);
  }
  for (auto const& [temporary, path] : staged_) {
    std::error_code error;
    fs::rename(temporary, path, error);
    if (error) cannot_write(path, error.message());
  }
  staged_.clear();
}

void finish_writing(std::ofstream& stream, fs::path const& path) {
  if (stream) stream.close();
  if (!stream) cannot_write(path, last_error());
}

}  // namespace tonewise::io
