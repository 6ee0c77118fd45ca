#pragma once

#include <istream>
#include <string>

namespace tonewise::formats {

/// Reads text a line at a time, as UTF-8, however it was saved: UTF-8 or UTF-16 with or without a byte-order mark,
/// or Windows-1252; lines ending in LF, CRLF or CR. It holds one line and one block, whatever the size of the file.
class TextLines {
 public:
  /// `name` is for messages.
  TextLines(std::istream& stream, std::string name);

  /// False at the end. Throws InputError for data that is not text.
  bool next(std::string& line);

  std::string const& name() const { return name_; }
  int line_number() const { return line_number_; }

 private:
  enum class Encoding { unknown, bytes, utf16_little, utf16_big };

  bool refill();
  void detect_encoding();
  void decode_utf16();

  std::istream& stream_;
  std::string name_;
  Encoding encoding_ = Encoding::unknown;
  std::string block_;
  std::size_t position_ = 0;
  char32_t high_surrogate_ = 0;
  bool after_return_ = false;
  int line_number_ = 0;
};

}  // namespace tonewise::formats
