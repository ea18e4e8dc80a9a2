#include "toolkit/drawing/confusion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace fragsight::media {
namespace {

/// A row without images counts as one, so that its shares are 0.
double rowTotal(const cv::Mat_<int>& counts, int row) { return std::max(cv::sum(counts.row(row))[0], 1.0); }

std::string headline(const cv::Mat_<int>& counts) {
  const double right = cv::trace(cv::Mat_<double>(counts))[0];
  const double all = cv::sum(counts)[0];
  return fmt::format("Accuracy: {:.1f}% ({} of {})", 100 * right / std::max(all, 1.0), right, all);
}

}  // namespace

std::string confusionTable(const cv::Mat_<int>& counts, std::span<const std::string> categories) {
  std::string table = headline(counts) + "\nRows are the true categories, and columns what they were taken for.\n\n";
  for (int column = 1; column <= counts.cols; ++column) table += fmt::format("{:>6}", column);
  table += "   right\n";
  // The names come last, so that one of any length or script leaves the columns straight.
  for (int row = 0; row < counts.rows; ++row) {
    for (const int count : counts.row(row)) table += fmt::format("{:>6}", count);
    table +=
        fmt::format("{:>7.1f}%  {} {}\n", 100 * counts(row, row) / rowTotal(counts, row), row + 1, categories[row]);
  }
  return table;
}

cv::Mat confusionPicture(const cv::Mat_<int>& counts, std::span<const std::string> categories) {
  constexpr int kMargin = 16;
  const int cell = std::clamp(1600 / counts.rows, 24, 56);
  const double fontScale = cell / 110.0;
  const auto widthOf = [&](const std::string& text) {
    return cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, fontScale, 1, nullptr).width;
  };
  const auto labelOf = [&](int row) { return fmt::format("{} {}", row + 1, categories[row]); };
  const std::string title = headline(counts) + ". Rows are true, columns are predicted.";
  cv::Point corner(0, kMargin + 3 * cell / 2);
  for (int row = 0; row < counts.rows; ++row) corner.x = std::max(corner.x, widthOf(labelOf(row)) + 2 * kMargin);
  cv::Mat picture(corner.y + counts.rows * cell + kMargin,
                  std::max(corner.x + counts.cols * cell, kMargin + widthOf(title)) + kMargin, CV_8UC3,
                  cv::Scalar::all(255));
  const auto write = [&](const std::string& text, int left, int middle, double grey) {
    cv::putText(picture, text, {left, middle + cell / 10}, cv::FONT_HERSHEY_SIMPLEX, fontScale, cv::Scalar::all(grey),
                1, cv::LINE_AA);
  };
  const auto writeIn = [&](const cv::Rect& box, int number, double grey) {
    const std::string text = std::to_string(number);
    write(text, box.x + (cell - widthOf(text)) / 2, box.y + cell / 2, grey);
  };

  write(title, kMargin, kMargin + cell / 6, 0);
  for (int row = 0; row < counts.rows; ++row) {
    write(labelOf(row), kMargin, corner.y + row * cell + cell / 2, 0);
    writeIn({corner + cv::Point(row * cell, -3 * cell / 4), cv::Size(cell, cell)}, row + 1, 0);
    for (int column = 0; column < counts.cols; ++column) {
      const cv::Rect box(corner + cv::Point(column, row) * cell, cv::Size(cell - 1, cell - 1));
      const double depth = std::sqrt(counts(row, column) / rowTotal(counts, row));  // So that small shares show.
      picture(box) = cv::Scalar(250, 246, 244) * (1 - depth) + cv::Scalar(120, 60, 10) * depth;
      if (counts(row, column) > 0) writeIn(box, counts(row, column), depth > 0.55 ? 255 : 0);
    }
  }
  return picture;
}

}  // namespace fragsight::media
