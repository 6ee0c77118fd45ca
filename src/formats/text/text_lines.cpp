#include "formats/text/text_lines.hpp"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "tonewise/problem.hpp"

namespace tonewise::formats {
namespace {

constexpr std::size_t block_bytes = 1U << 16U;
constexpr std::size_t most_line_bytes = (16U << 20U) + 1;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// ICU does the decoding, but its charset detector does not choose the encoding. It goes by the statistics of prose, and
// takes short or mostly numeric files in UTF-8 for Latin-1, and those in Windows-1252 for UTF-16.

/// UTF-16 starts with its mark, or with a character that has one zero byte. Null for any other start.
char const* utf16_encoding(std::string_view start) {
  if (start.size() < 2) return nullptr;
  if (start.substr(0, 2) == "\xFF\xFE" || (start[0] != 0 && start[1] == 0)) return "UTF-16LE";
  if (start.substr(0, 2) == "\xFE\xFF" || (start[0] == 0 && start[1] != 0)) return "UTF-16BE";
  return nullptr;
}

bool is_utf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

/// The converter keeps a character that the bytes end in the middle of, and finishes it in the next call.
std::string to_utf8(UConverter* converter, std::string_view bytes) {
  std::u16string units(bytes.size() + 1, 0);
  char16_t* end = units.data();
  char const* source = bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toUnicode(converter, &end, end + units.size(), &source, source + bytes.size(), nullptr, /*flush=*/0, &status);
  if (U_FAILURE(status)) throw std::runtime_error(fmt::format("ICU could not decode text: {}", u_errorName(status)));
  std::string text;
  return icu::UnicodeString(units.data(), static_cast<int>(end - units.data())).toUTF8String(text);
}

std::shared_ptr<UConverter> converter_from(char const* encoding) {
  UErrorCode status = U_ZERO_ERROR;
  UConverter* const converter = ucnv_open(encoding, &status);
  if (U_FAILURE(status)) throw std::runtime_error(fmt::format("ICU cannot read {}: {}", encoding, u_errorName(status)));
  return {converter, ucnv_close};
}

}  // namespace

TextLines::TextLines(std::istream& stream, std::string name) : stream_(stream), name_(std::move(name)) {}

bool TextLines::refill() {
  block_.resize(block_bytes);
  stream_.read(block_.data(), block_bytes);
  if (stream_.bad()) throw InputError(fmt::format("{}: the file cannot be read", name_));
  block_.resize(stream_.gcount());
  position_ = 0;
  if (block_.empty()) return false;
  if (char const* const encoding = at_start_ ? utf16_encoding(block_) : nullptr) utf16_ = converter_from(encoding);
  if (utf16_) {
    if (block_.size() % 2 != 0) throw InputError(fmt::format("{}: the file ends in the middle of a character", name_));
    block_ = to_utf8(utf16_.get(), block_);
  }
  if (at_start_ && block_.rfind(byte_order_mark, 0) == 0) position_ = byte_order_mark.size();
  at_start_ = false;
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
  // Each line is judged alone, since rows that two programs have written to one file may differ in their encoding.
  if (!is_utf8(line)) line = to_utf8(converter_from("windows-1252").get(), line);
  return true;
}

}  // namespace tonewise::formats
