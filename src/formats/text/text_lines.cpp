#include "formats/text/text_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "tonewise/problem.hpp"

namespace tonewise::formats {
namespace {

constexpr std::size_t block_bytes = 1U << 16U;
constexpr std::size_t most_line_bytes = (16U << 20U) + 1;

void append_utf8(std::string& text, char32_t code) {
  unsigned const following = code < 0x80 ? 0 : (code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3));
  text += static_cast<char>(following == 0 ? code : (0xFF80U >> following) | (code >> (6 * following)));
  for (unsigned i = following; i-- > 0;) text += static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3FU));
}

bool is_utf8(std::string_view text) {
  for (std::size_t i = 0; i < text.size();) {
    auto const lead = static_cast<unsigned char>(text[i++]);
    if (lead < 0x80) continue;
    unsigned const following = lead < 0xE0 ? 1 : (lead < 0xF0 ? 2 : 3);
    if (lead < 0xC2 || lead > 0xF4 || i + following > text.size()) return false;
    char32_t code = lead & (0x3FU >> following);
    for (unsigned j = 0; j < following; ++j) {
      auto const byte = static_cast<unsigned char>(text[i++]);
      if ((byte & 0xC0U) != 0x80U) return false;
      code = (code << 6U) | (byte & 0x3FU);
    }
    bool const overlong = following > 1 && code < (following == 2 ? 0x800U : 0x10000U);
    if (overlong || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return false;
  }
  return true;
}

std::string from_windows_1252(std::string_view text) {
  constexpr std::u16string_view from_0x80 = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  std::string result;
  for (char const c : text) {
    auto const byte = static_cast<unsigned char>(c);
    append_utf8(result, byte >= 0x80 && byte < 0xA0 ? from_0x80[byte - 0x80] : byte);
  }
  return result;
}

}  // namespace

TextLines::TextLines(std::istream& stream, std::string name) : stream_(stream), name_(std::move(name)) {}

void TextLines::detect_encoding() {
  std::string_view const start = std::string_view(block_).substr(0, 3);
  encoding_ = Encoding::bytes;
  if (start == "\xEF\xBB\xBF") {
    block_.erase(0, 3);
  } else if (start.substr(0, 2) == "\xFF\xFE" || start.substr(0, 2) == "\xFE\xFF") {
    encoding_ = start[0] == '\xFF' ? Encoding::utf16_little : Encoding::utf16_big;
    block_.erase(0, 2);
  } else if (start.size() >= 2 && (start[0] == 0) != (start[1] == 0)) {
    encoding_ = start[1] == 0 ? Encoding::utf16_little : Encoding::utf16_big;
  }
}

void TextLines::decode_utf16() {
  if (block_.size() % 2 != 0) throw InputError(fmt::format("{}: the file ends in the middle of a character", name_));
  std::string decoded;
  std::size_t const low = encoding_ == Encoding::utf16_little ? 0 : 1;
  for (std::size_t i = 0; i < block_.size(); i += 2) {
    char32_t const unit =
        static_cast<unsigned char>(block_[i + low]) + 256U * static_cast<unsigned char>(block_[i + 1 - low]);
    char32_t const high = std::exchange(high_surrogate_, 0);
    if (unit >= 0xD800 && unit < 0xDC00) {
      high_surrogate_ = unit;
    } else if (unit >= 0xDC00 && unit < 0xE000) {
      append_utf8(decoded, high == 0 ? 0xFFFD : 0x10000 + ((high - 0xD800) << 10U) + (unit - 0xDC00));
    } else {
      append_utf8(decoded, unit);
    }
  }
  block_ = std::move(decoded);
}

bool TextLines::refill() {
  block_.resize(block_bytes);
  stream_.read(block_.data(), block_bytes);
  if (stream_.bad()) throw InputError(fmt::format("{}: the file cannot be read", name_));
  block_.resize(stream_.gcount());
  position_ = 0;
  if (block_.empty()) return false;
  if (encoding_ == Encoding::unknown) detect_encoding();
  if (encoding_ != Encoding::bytes) decode_utf16();
  if (block_.find('\0') != std::string::npos) {
    throw InputError(
        fmt::format("{}: this is not a text file (it holds zero bytes). Save a spreadsheet as CSV", name_));
  }
  return true;
}

bool TextLines::next(std::string& line) {
  line.clear();
  bool ended = false;
  while (!ended && (position_ < block_.size() || refill())) {
    if (position_ == block_.size()) continue;
    if (std::exchange(after_return_, false) && block_[position_] == '\n') {
      ++position_;
      continue;
    }
    char const* const begin = block_.data() + position_;
    char const* const end = block_.data() + block_.size();
    char const* const stop = std::find_if(begin, end, [](char c) { return c == '\n' || c == '\r'; });
    line.append(begin, stop);
    ended = stop != end;
    after_return_ = ended && *stop == '\r';
    position_ += (stop - begin) + (ended ? 1 : 0);
    if (line.size() > most_line_bytes) {
      throw InputError(fmt::format("{}:{}: the line is longer than the limit of 16 MiB", name_, line_number_ + 1));
    }
  }
  if (!line.empty() && line.back() == '\x1A') line.pop_back();  // DOS's end-of-file mark.
  if (!ended && line.empty()) return false;
  ++line_number_;
  if (!is_utf8(line)) line = from_windows_1252(line);
  return true;
}

}  // namespace tonewise::formats
