#include "formats/checksum.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <memory>

namespace tonewise::formats {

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

std::string sha256_of_bytes(std::string_view bytes) {
  std::array<unsigned char, 32> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    throw std::runtime_error("a checksum cannot be computed");
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string checksum_if_present(fs::path const& path) {
  return why_unreadable(path).empty() ? sha256_of(path) : "absent";
}

}  // namespace tonewise::formats
