#include "toolkit/labels/table.hpp"

#include <algorithm>

#include "toolkit/labels/text.hpp"

namespace fragsight::labels {
namespace {

/// Takes the quoted part from the front of `text`, which starts with a quote.
std::string takeQuoted(std::string_view& text, Row& row) {
  std::string cell;
  while (text.starts_with('"')) {
    const std::size_t close = text.find('"', 1);
    row.unclosed = close == std::string_view::npos;
    cell += text.substr(1, close - 1);
    text.remove_prefix(row.unclosed ? text.size() : close + 1);
    if (text.starts_with('"')) cell += '"';
  }
  return cell;
}

/// The mark in a number such as 1,234 or 12.500, or 0.
char doubtfulMark(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const std::size_t mark = cell.find_first_of(".,");
  const bool grouped = mark >= 1 && mark <= 3 && cell.size() == mark + 4 && cell.front() != '0';
  return grouped && numberIn(cell) ? cell[mark] : '\0';
}

}  // namespace

std::vector<Row> readRows(std::string_view text, char separator, std::size_t maxRows) {
  const std::string ends{separator, '\n'};
  std::vector<Row> rows;
  for (int line = 1; !text.empty() && rows.size() < maxRows; ++line) {
    Row row{line, {}};
    for (bool more = true; more;) {
      while (text.starts_with(' ')) text.remove_prefix(1);
      std::string cell = takeQuoted(text, row);
      line += static_cast<int>(std::ranges::count(cell, '\n'));
      const std::size_t end = std::min(text.find_first_of(ends), text.size());
      cell += text.substr(0, end);
      row.cells.emplace_back(trimmed(cell));
      more = end < text.size() && text[end] == separator;
      text.remove_prefix(std::min(end + 1, text.size()));
    }
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

void NumberStyle::learnFrom(std::string_view cell) {
  const std::size_t mark = cell.find_last_of(".,");
  if (mark == std::string_view::npos || doubtfulMark(cell) != 0 || !read(cell)) return;
  if (cell[mark] == '.') {
    points_ = true;
  } else {
    commas_ = true;
  }
}

bool NumberStyle::isAmbiguous(std::string_view cell) const {
  const char mark = doubtfulMark(cell);
  if (mark == 0 || points_ != commas_) return false;
  // Semicolons are the sign of a country that groups thousands with points.
  return mark == ',' || commas_ || separator_ == ';';
}

std::optional<double> NumberStyle::read(std::string_view cell) const {
  std::string digits(cell);
  const std::size_t first = digits.find_first_of(".,");
  const std::size_t last = digits.find_last_of(".,");
  const char mark = doubtfulMark(cell);
  const bool both = first != last && digits[first] != digits[last] && last == first + 4;
  if (both || (mark == ',' && points_) || (mark == '.' && commas_)) digits.erase(first, 1);
  for (const std::string_view gap : {" ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"}) {
    const std::size_t at = digits.find(gap);
    if (at != std::string::npos && std::min(digits.find_first_of(".,"), digits.size()) == at + gap.size() + 3)
      digits.erase(at, gap.size());
  }
  return numberIn(digits);
}

}  // namespace fragsight::labels
