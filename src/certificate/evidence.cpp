#include "certificate/evidence.hpp"

namespace tonewise::certificate {

std::string proof_file(Evidence const& evidence) {
  std::string bytes;
  for (Conflict const& conflict : evidence.conflicts) bytes += conflict.file;
  if (!evidence.conflicts.empty()) return bytes;
  bytes = proof_signature;
  append_number(bytes, static_cast<std::uint32_t>(evidence.tone_bounds.size()));
  append_number(bytes, static_cast<std::uint32_t>(evidence.trees.size()));
  append_numbers(bytes, evidence.tone_bounds.data(), evidence.tone_bounds.size());
  for (auto const& tree : evidence.trees) {
    append_number(bytes, static_cast<std::uint32_t>(tree->first_tone));
    append_number(bytes, static_cast<std::uint32_t>(tree->tones));
    append_number(bytes, tree->bound);
    append_number(bytes, static_cast<std::uint32_t>(tree->bytes.size()));
    bytes += tree->bytes;
  }
  return bytes;
}

}  // namespace tonewise::certificate
