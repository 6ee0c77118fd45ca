#include "formats/text/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/words.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::formats {
namespace {

constexpr std::size_t most_sample_lines = 64;
constexpr std::size_t most_sample_bytes = 1U << 20U;
constexpr std::size_t most_kept_comments = 256;
constexpr std::size_t longest_kept_comment = 1024;
constexpr std::size_t most_comments_before = 16;
constexpr int most_lines_in_a_cell = 8;

/// How pandas and the csv module write the empty cell of a table that has one column.
constexpr std::string_view lone_empty_cell = "\"\"";

}  // namespace

Table::Table(std::istream& stream, std::string name, Vocabulary const& knows, Hashes hashes)
    : lines_(stream, std::move(name)), hashes_(hashes) {
  std::size_t bytes = 0;
  for (Line line;
       ahead_.size() < most_sample_lines && (bytes < most_sample_bytes || ahead_.size() < 4) && read_line(line);) {
    bytes += line.text.size();
    ahead_.push_back(std::exchange(line, {}));
  }
  choose_delimiter();
  take_preamble(knows ? knows : [](Heading const& /*any*/) { return false; });
  survey_sample();
}

/// The next line that holds more than delimiters and comments.
bool Table::read_line(Line& line) {
  line.empty_before = 0;
  line.comments_before.clear();
  while (lines_.next(line.text)) {
    line.number = lines_.line_number();
    if (trimmed(line.text) == lone_empty_cell) return true;
    std::size_t const first = line.text.find_first_not_of(" \t,;|\"");
    if (first == std::string::npos || trimmed(line.text).empty()) {
      ++line.empty_before;
      continue;
    }
    // A spreadsheet quotes a comment that it saves, but a quoted name that starts with # has cells after it.
    bool const named = first > 0 && line.text[first - 1] == '"' &&
                       line.text.find_first_not_of(" \t,;|", line.text.find('"', first) + 1) != std::string::npos;
    if (comment_at(line.text, first, hashes_) && !named) {
      if (line.comments_before.size() == most_comments_before) line.comments_before.erase(line.comments_before.begin());
      std::string const& comment = line.comments_before.emplace_back(line.text.substr(first + 1));
      if (comment.find_first_not_of(" \t#") == 0 && tight_comments_.size() < most_kept_comments)
        tight_comments_.push_back({comment.substr(0, longest_kept_comment), line.number});
      continue;
    }
    std::string more;
    for (int joined = 0; joined < most_lines_in_a_cell && ends_in_quotes(line.text) && lines_.next(more); ++joined)
      line.text += '\n' + more;
    return true;
  }
  return false;
}

/// The delimiter that makes the most values and the least else.
void Table::choose_delimiter() {
  std::size_t best = 0;
  std::size_t most_values = 0;
  for (char const candidate : {';', '\t', ',', '|', ' '}) {
    std::size_t score = 0;
    std::size_t all_values = 0;
    std::size_t split_rows = 0;
    for (Line line : ahead_) {
      split_rows += split_cells(line.text, candidate, hashes_, cells_) > 1 ? 1 : 0;
      // An empty cell says little, but a file that lines its columns up with tabs is better split at blanks.
      std::size_t const empty = std::count(cells_.begin(), cells_.end(), "");
      std::size_t const values = count_values(cells_);
      std::size_t const words = cells_.size() - empty - values;
      std::size_t const against = 4 * words + (candidate == '\t' && !cells_.empty() && !cells_[0].empty() ? empty : 0);
      // Blanks would make more than one value of "1 + 2im".
      std::size_t const spaced = std::count_if(cells_.begin(), cells_.end(), [](std::string_view cell) {
        return cell.find(' ') != std::string_view::npos && parse_complex(cell);
      });
      score += std::max(8 * (values + spaced), against) - against;
      all_values += values;
    }
    // A list whose rows are mostly words scores nothing with any delimiter, and may have no value at all.
    if (candidate != ' ' && all_values == 0 && most_values == 0 && split_rows == ahead_.size()) delimiter_ = candidate;
    delimiter_ = score > best || (best == 0 && all_values > most_values) ? candidate : delimiter_;
    most_values = std::max(most_values, all_values);
    best = std::max(best, score);
  }
  if (delimiter_ == ' ' && has_gaps_between_tabs()) delimiter_ = '\t';
  cells_.clear();
}

/// Tabs that only line the columns up make no row as wide as one that has two of them together.
bool Table::has_gaps_between_tabs() {
  std::size_t widest_full = 0;
  std::size_t widest_with_gap = 0;
  for (Line line : ahead_) {
    split_cells(line.text, '\t', hashes_, cells_);
    std::size_t& widest = std::count(cells_.begin(), cells_.end(), "") > 0 ? widest_with_gap : widest_full;
    widest = std::max(widest, cells_.size());
  }
  return widest_with_gap > 0 && widest_with_gap <= widest_full;
}

/// numpy.savetxt takes its header as one string, which need not have the data's delimiter.
void Table::take_header_from_comments(Vocabulary const& knows) {
  std::vector<std::string> const& comments = ahead_.front().comments_before;
  for (auto comment = comments.rbegin(); comment != comments.rend(); ++comment) {
    for (char const delimiter : {delimiter_, ',', ';', '\t', ' '}) {
      std::string text = *comment;
      split_cells(text, delimiter, Hashes::comments, cells_);
      header_ = header_in_comment(cells_, width_, delimiter == ' ', knows);
      if (!header_.empty()) return;
    }
  }
}

void Table::take_preamble(Vocabulary const& knows) {
  std::deque<Line> copies = ahead_;
  std::vector<Cells> rows(copies.size());
  for (std::size_t i = 0; i < rows.size(); ++i) split_cells(copies[i].text, delimiter_, hashes_, rows[i]);
  Preamble preamble = find_preamble(rows, delimiter_ == ' ', knows);
  header_ = std::move(preamble.header);
  for (std::size_t i = 0; i < std::min(preamble.rows + 1, ahead_.size()); ++i) {
    for (std::string const& comment : ahead_[i].comments_before) titles_ += comment + '\n';
    if (i < preamble.titles) titles_ += ahead_[i].text + '\n';
  }
  if (!header_.empty()) line_.number = ahead_[preamble.rows - 1].number;
  ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(preamble.rows));
  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(preamble.rows));

  first_rows_ = rows.size();
  std::size_t margin = most_cells;
  for (Cells const& row : rows) {
    width_ = std::max(width_, row.size());
    for (std::size_t i = 0; i < row.size(); ++i) margin = row[i].empty() ? margin : std::min(margin, i);
  }
  if (header_.empty() && !ahead_.empty()) {
    ahead_.front().empty_before = 0;
    take_header_from_comments(knows);
  }
  for (std::size_t i = 0; i < header_.size(); ++i) margin = header_[i].text.empty() ? margin : std::min(margin, i);
  empty_columns_ = margin == most_cells ? 0 : margin;
  width_ -= std::min(width_, empty_columns_);
  header_.erase(header_.begin(),
                header_.begin() + static_cast<std::ptrdiff_t>(std::min(empty_columns_, header_.size())));
}

void Table::survey_sample() {
  for (Line line : ahead_) {
    split_cells(line.text, delimiter_, hashes_, cells_);
    for (std::string_view const cell : cells_) {
      auto const shows = [&](char mark) {
        return cell.find(mark) != std::string::npos && !could_be_grouped(cell, mark) && parse_cell(cell);
      };
      decimal_commas_ = decimal_commas_ || shows(',');
      decimal_points_ = decimal_points_ || shows('.');
      complex_ = complex_ || parse_complex(cell);
    }
  }
  cells_.clear();
}

bool Table::next() {
  for (int empty_rows = 0;; empty_rows = line_.empty_before + 1) {
    if (!ahead_.empty()) {
      line_ = std::move(ahead_.front());
      ahead_.pop_front();
    } else if (!read_line(line_)) {
      return false;
    }
    line_.empty_before += empty_rows;
    written_ = split_cells(line_.text, delimiter_, hashes_, cells_);
    if (!cells_.empty() || (width_ == 1 && empty_columns_ == 0)) break;
  }
  if (cells_.size() == most_cells) fail(fmt::format("the row has more than the limit of {} cells", most_cells - 1));
  auto const margin = cells_.begin() + static_cast<std::ptrdiff_t>(std::min(empty_columns_, cells_.size()));
  if (std::all_of(cells_.begin(), margin, [](auto cell) { return cell.empty(); })) {
    written_ -= margin - cells_.begin();
    cells_.erase(cells_.begin(), margin);
  }
  return true;
}

std::optional<std::size_t> Table::column(std::string_view word) const {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < header_.size(); ++i) {
    if (header_[i].word != bare(word)) continue;
    if (found) fail(fmt::format("the header has the column {} twice: keep one", shown(header_[i].text)));
    found = i;
  }
  return found;
}

bool Table::is_number(std::size_t cell) const { return parse_cell(text(cell)).has_value(); }

double Table::number(std::size_t cell) const {
  std::optional<double> const value = parse_cell(text(cell));
  if (text(cell).empty()) fail(fmt::format("column {} is empty, and needs a number", empty_columns_ + cell + 1));
  if (!value || std::isnan(*value)) fail_at(cell, "is not a number");
  refuse_grouping(cell);
  return *value;
}

double Table::measurement(std::size_t cell) const {
  std::optional<double> const value = parse_cell(text(cell));
  if (!value && (text(cell).empty() || means_no_data(text(cell)))) return NAN;
  if (!value)
    fail_at(cell, parse_complex(text(cell)) ? "is complex, where a real number is needed" : "is not a number");
  refuse_grouping(cell);
  return *value;
}

std::complex<double> Table::complex_measurement(std::size_t cell) const {
  std::optional<std::complex<double>> const value = parse_complex(text(cell));
  return value ? *value : measurement(cell);
}

void Table::refuse_grouping(std::size_t cell) const {
  bool const commas_certain = decimal_commas_ && !decimal_points_;
  if (could_be_grouped(text(cell), commas_certain ? '.' : ','))
    fail_at(cell, "could have a decimal mark or a thousands separator: write it with no separator and a decimal point");
}

std::vector<std::string> Table::commented_rows() const {
  std::vector<std::string> found;
  Cells cells;
  for (Line line : tight_comments_) {
    split_cells(line.text, delimiter_, Hashes::comments, cells);
    if (cells.size() > 1 && count_values(cells) > 0)
      found.push_back(fmt::format("{} in row {}", shown("#" + std::string(cells[0])), line.number));
  }
  return found;
}

std::string Table::describe(std::string const& cause) const {
  return line_.number > 0 ? fmt::format("{}:{}: {}", name(), line_.number, cause) : name() + ": " + cause;
}

void Table::fail(std::string const& cause) const { throw InputError(describe(cause)); }

void Table::fail_at(std::size_t cell, std::string const& cause) const {
  fail(fmt::format("column {} ({}) {}", empty_columns_ + cell + 1, shown(text(cell)), cause));
}

}  // namespace tonewise::formats
