#include "formats/text/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/words.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::formats {
namespace {

using Cells = std::vector<std::string_view>;

constexpr std::size_t most_sample_lines = 64;
constexpr std::size_t most_sample_bytes = 1U << 20U;
constexpr std::size_t most_cells = 1U << 17U;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool all_digits(std::string_view text) { return !text.empty() && std::all_of(text.begin(), text.end(), is_digit); }

/// Whether a comment starts at `at`. A spreadsheet's error, such as #N/A or #DIV/0!, is a cell that must not vanish.
bool comment_at(std::string_view line, std::size_t at) {
  if (line[at] != '#') return false;
  std::size_t const end = std::min(line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", at + 1), line.size());
  bool const marked = end > at + 3 && end < line.size() && (line[end] == '!' || line[end] == '?');
  return !marked && line.substr(at, end - at) != "#N/A" && line.substr(at, end - at) != "#NV";
}

/// Whether the text ends inside a quoted cell.
bool ends_in_quotes(std::string_view text) {
  bool inside = false;
  for (std::size_t at = text.find('"'); at != std::string_view::npos; at = text.find('"', at + 1)) {
    inside = !inside && (at == 0 || std::string_view(",;\t|\"").find(text[at - 1]) != std::string_view::npos);
  }
  return inside;
}

/// Removes the quotes of the cell that starts at `at`, in place, and leaves `at` after them.
std::string_view unquote(std::string& line, std::size_t& at) {
  std::size_t const begin = at++;
  std::size_t end = begin;
  for (; at < line.size(); ++at) {
    if (line[at] == '"' && (++at == line.size() || line[at] != '"')) break;
    line[end++] = line[at];
  }
  return std::string_view(line).substr(begin, end - begin);
}

/// The cells point into `line`. Empty ones at the end are dropped, and so is a comment that follows a number.
void split(std::string& line, char delimiter, Cells& cells) {
  cells.clear();
  auto const ends_cell = [&](char c) { return delimiter == ' ' ? is_blank(c) : c == delimiter; };
  for (std::size_t at = 0; at < line.size() && cells.size() < most_cells; ++at) {
    while (at < line.size() && is_blank(line[at]) && (delimiter != '\t' || line[at] == ' ')) ++at;
    if (at == line.size() || comment_at(line, at)) break;
    bool const quoted = line[at] == '"';
    std::string_view const inside = quoted ? unquote(line, at) : std::string_view();
    std::size_t const begin = at;
    auto const so_far = [&] { return trimmed(std::string_view(line).substr(begin, at - begin)); };
    auto const starts_comment = [&] {
      return comment_at(line, at) && (quoted || (at - begin < 64 && parse_number(so_far())));
    };
    while (at < line.size() && !ends_cell(line[at]) && !starts_comment()) ++at;
    // Text after the closing quote is kept in place of the cell, to be refused as no number.
    cells.push_back(quoted && so_far().empty() ? trimmed(inside) : (quoted ? "\"" : so_far()));
    if (at < line.size() && line[at] == '#') break;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

/// Also with a decimal comma, or with Fortran's D for the exponent.
std::optional<double> parse_cell(std::string_view text) {
  if (auto const plain = parse_number(text)) return plain;
  std::size_t const mark = text.find_first_of(",dD");
  if (mark == std::string_view::npos || mark + 1 == text.size() || text.size() > 64) return {};
  std::string changed(text);
  changed[mark] = text[mark] == ',' ? '.' : 'e';
  return text[mark] != ',' || is_digit(text[mark + 1]) ? parse_number(changed) : std::nullopt;
}

std::size_t count_numbers(Cells const& cells) {
  return std::count_if(cells.begin(), cells.end(), [](auto cell) { return parse_cell(cell).has_value(); });
}

/// As "5,000", which is five thousand in one country and five in the next.
bool could_be_grouped(std::string_view text, char mark) {
  if (!text.empty() && (text.front() == '-' || text.front() == '+')) text.remove_prefix(1);
  std::size_t const at = text.find(mark);
  return at <= 3 && text.size() == at + 4 && all_digits(text.substr(0, at)) && all_digits(text.substr(at + 1)) &&
         text.front() != '0';
}

std::string bare(std::string_view heading) {
  std::string result;
  for (char const c : heading.substr(0, heading.find_first_of("(["))) {
    if (c != ' ' && c != '_' && c != '-' && c != '.') result += c;
  }
  return result;
}

bool starts_formula(std::string_view text) {
  std::size_t const first = text.find_first_not_of('\'');
  return first != std::string_view::npos && std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

}  // namespace

Table::Table(std::istream& stream, std::string name) : lines_(stream, std::move(name)) {
  std::size_t bytes = 0;
  for (Line line;
       ahead_.size() < most_sample_lines && (bytes < most_sample_bytes || ahead_.size() < 3) && read_line(line);) {
    bytes += line.text.size();
    ahead_.push_back(std::move(line));
  }
  choose_delimiter();
  skip_headings();
  note_decimal_mark();
}

/// The next line that holds more than delimiters and comments.
bool Table::read_line(Line& line) {
  while (lines_.next(line.text)) {
    std::size_t const first = line.text.find_first_not_of(" \t,;|\"");
    if (first == std::string::npos || trimmed(line.text).empty()) continue;
    // A spreadsheet quotes a comment that it saves, but a quoted name that starts with # has cells after it.
    bool const named = first > 0 && line.text[first - 1] == '"' &&
                       line.text.find_first_not_of(" \t,;|", line.text.find('"', first) + 1) != std::string::npos;
    if (comment_at(line.text, first) && !named) continue;
    line.number = lines_.line_number();
    std::string more;
    for (int joined = 0; joined < 8 && ends_in_quotes(line.text) && lines_.next(more); ++joined)
      line.text += '\n' + more;
    return true;
  }
  return false;
}

/// The delimiter that makes the most numbers and the least else.
void Table::choose_delimiter() {
  std::size_t best = 0;
  std::size_t most_numbers = 0;
  delimiter_ = ',';
  for (char const candidate : {';', '\t', ',', '|', ' '}) {
    std::size_t score = 0;
    std::size_t numbers = 0;
    for (Line line : ahead_) {
      split(line.text, candidate, cells_);
      // An empty cell says little, but a file that lines its columns up with tabs is better split at blanks.
      std::size_t const empty = std::count(cells_.begin(), cells_.end(), "");
      std::size_t const words = cells_.size() - empty - count_numbers(cells_);
      std::size_t const against = 4 * words + (candidate == '\t' && !cells_.empty() && !cells_[0].empty() ? empty : 0);
      score += std::max(8 * count_numbers(cells_), against) - against;
      numbers += count_numbers(cells_);
    }
    // A list whose rows are mostly words scores nothing with any delimiter.
    delimiter_ = score > best || (best == 0 && numbers > most_numbers) ? candidate : delimiter_;
    most_numbers = std::max(most_numbers, numbers);
    best = std::max(best, score);
  }
  cells_.clear();
}

/// A row with a slip in it must never pass for a title: any row that has a number and the data's width is data,
/// unless it is nearly all words, or a label followed by whole numbers, as in "tone,00,01,10,11".
void Table::skip_headings() {
  std::deque<Line> copies = ahead_;
  std::vector<Cells> rows(copies.size());
  for (std::size_t i = 0; i < rows.size(); ++i) split(copies[i].text, delimiter_, rows[i]);
  auto const last = std::find_if(rows.rbegin(), rows.rend(), [](Cells const& row) { return count_numbers(row) > 0; });
  if (last == rows.rend()) return;
  Cells const& model = *last;
  auto const first_filled = [](Cells const& row) {
    return static_cast<std::size_t>(std::find_if(row.begin(), row.end(), [](auto c) { return !c.empty(); }) -
                                    row.begin());
  };
  std::size_t const left = first_filled(model);
  auto const is_data = [&](Cells const& row) {
    std::size_t const numbers = count_numbers(row);
    if (numbers == 0 || &row == &model) return numbers > 0;
    // Under a header, a row is short because its last cells are empty.
    auto const is_header = [&](Cells const& above) {
      return above.size() >= model.size() && count_numbers(above) == 0;
    };
    if (row.size() < model.size() && delimiter_ != ' ' &&
        std::any_of(rows.begin(), rows.begin() + (&row - rows.data()), is_header))
      return true;
    if (row.size() != model.size())
      return 2 * numbers > row.size() - first_filled(row) || numbers >= count_numbers(model);
    auto const rest = static_cast<std::ptrdiff_t>(left + 1);
    bool const labels = row.size() > 4 && !parse_cell(row[left]) && parse_cell(model[left]) &&
                        std::all_of(row.begin() + rest, row.end(), all_digits);
    bool const prose = count_numbers(model) == model.size() && 4 * numbers < row.size();
    return !labels && !prose;
  };
  auto const first = std::find_if(rows.begin(), rows.end(), is_data);
  empty_columns_ = left;
  for (auto row = first; row != rows.end(); ++row) empty_columns_ = std::min(empty_columns_, first_filled(*row));
  // Under a header there may be a row of units or a rule, so the header is the first of the full rows.
  auto heading = first;
  while (heading != rows.begin() && (heading - 1)->size() >= first->size()) {
    if (heading != first && (delimiter_ == ' ' || (heading - 1)->size() != heading->size())) break;
    --heading;
  }
  for (std::size_t i = empty_columns_; heading != first && i < heading->size(); ++i) {
    header_.push_back(lower_case((*heading)[i]));
  }
  ahead_.erase(ahead_.begin(), ahead_.begin() + (first - rows.begin()));
}

void Table::note_decimal_mark() {
  for (Line line : ahead_) {
    split(line.text, delimiter_, cells_);
    for (std::string_view const cell : cells_) {
      auto const shows = [&](char mark) {
        return cell.find(mark) != std::string::npos && !could_be_grouped(cell, mark);
      };
      decimal_commas_ = decimal_commas_ || (shows(',') && parse_cell(cell));
      decimal_points_ = decimal_points_ || (shows('.') && parse_cell(cell));
    }
  }
  cells_.clear();
}

bool Table::next() {
  if (!ahead_.empty()) {
    line_ = std::move(ahead_.front());
    ahead_.pop_front();
  } else if (!read_line(line_)) {
    return false;
  }
  split(line_.text, delimiter_, cells_);
  if (cells_.size() == most_cells) fail(fmt::format("the row has more than the limit of {} cells", most_cells - 1));
  auto const margin = cells_.begin() + static_cast<std::ptrdiff_t>(std::min(empty_columns_, cells_.size()));
  if (std::all_of(cells_.begin(), margin, [](auto cell) { return cell.empty(); })) cells_.erase(cells_.begin(), margin);
  return true;
}

std::optional<std::size_t> Table::column(std::initializer_list<std::string_view> headings) const {
  for (std::string_view const heading : headings) {
    for (std::size_t i = 0; i < header_.size(); ++i) {
      if (bare(header_[i]) == bare(heading)) return i;
    }
  }
  return {};
}

bool Table::is_number(std::size_t cell) const { return parse_cell(text(cell)).has_value(); }

double Table::number(std::size_t cell) const {
  std::string_view const written = text(cell);
  std::optional<double> const value = parse_cell(written);
  auto const refuse = [&](char const* cause) {
    fail(fmt::format("column {} ({}) {}", empty_columns_ + cell + 1, shown(written), cause));
  };
  if (written.empty()) fail(fmt::format("column {} is empty, and needs a number", empty_columns_ + cell + 1));
  if (!value || std::isnan(*value)) refuse("is not a number");
  bool const commas_certain = decimal_commas_ && !decimal_points_;
  if ((!commas_certain && could_be_grouped(written, ',')) || (commas_certain && could_be_grouped(written, '.'))) {
    refuse("could have a decimal mark or a thousands separator: write it with no separator and a decimal point");
  }
  return value.value_or(0);
}

void Table::fail(std::string const& cause) const {
  throw InputError(line_.number > 0 ? fmt::format("{}:{}: {}", name(), line_.number, cause) : name() + ": " + cause);
}

std::string csv_text(std::string_view text) {
  std::string cell = starts_formula(text) ? "'" : "";
  for (char const c : text) cell.append(c == '"' ? 2 : 1, c);
  bool const plain = cell.find_first_of(",;\"#\n\r") == std::string::npos && trimmed(cell) == cell;
  return plain ? cell : '"' + cell + '"';
}

std::string_view csv_plain(std::string_view text) {
  return starts_formula(text) && text.front() == '\'' ? text.substr(1) : text;
}

}  // namespace tonewise::formats
