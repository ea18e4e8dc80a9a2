#include <opencv2/core.hpp>

#include <fragsight/evaluation.hpp>

#include "engine/fail.hpp"
#include "toolkit/drawing/confusion.hpp"

namespace fragsight {
namespace {

void checkConfusion(const ConfusionMatrix& matrix) {
  const cv::Mat_<int>& counts = matrix.counts;
  if (counts.empty() || counts.rows != counts.cols || counts.rows != std::ssize(matrix.categories)) {
    fail(ErrorKind::Argument, "the confusion matrix is {}x{}; it needs a row and a column for each of {} categories",
         counts.cols, counts.rows, matrix.categories.size());
  }
  if (cv::countNonZero(counts < 0) > 0) fail(ErrorKind::Argument, "the confusion matrix has a negative count");
}

}  // namespace

double ConfusionMatrix::accuracy() const {
  checkConfusion(*this);
  return cv::trace(cv::Mat_<double>(counts))[0] / std::max(cv::sum(counts)[0], 1.0);
}

std::string ConfusionMatrix::table() const {
  checkConfusion(*this);
  return media::confusionTable(counts, categories);
}

cv::Mat ConfusionMatrix::plot() const {
  checkConfusion(*this);
  return media::confusionPicture(counts, categories);
}

}  // namespace fragsight
