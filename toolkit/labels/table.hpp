#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Delimited text as spreadsheets save it.
namespace fragsight::labels {

struct Row {
  int line;                        ///< Where it starts, from 1.
  std::vector<std::string> cells;  ///< Trimmed, and without the empty ones at the end.
  bool unclosed = false;           ///< A quote in it ran to the end of the text.
};

/// Up to `maxRows` rows, leaving out the empty ones.
std::vector<Row> readRows(std::string_view text, char separator, std::size_t maxRows = std::string::npos);

/// Tells 1,234 the fraction from 1,234 the thousands, by how a table's other numbers are written.
class NumberStyle {
 public:
  explicit NumberStyle(char separator) : separator_(separator) {}

  void learnFrom(std::string_view cell);
  [[nodiscard]] bool isAmbiguous(std::string_view cell) const;
  [[nodiscard]] std::optional<double> read(std::string_view cell) const;

 private:
  char separator_;
  bool points_ = false;  ///< Whether each has been seen where it could only be the decimal mark.
  bool commas_ = false;
};

}  // namespace fragsight::labels
