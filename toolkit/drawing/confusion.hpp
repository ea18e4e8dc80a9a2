#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <string>

// `counts` says how often a row's category was taken for a column's. Columns are headed by the rows' numbers.
namespace fragsight::media {

/// With each category's accuracy, and the whole's.
std::string confusionTable(const cv::Mat_<int>& counts, std::span<const std::string> categories);

/// BGR. A cell is darker by its share of its row.
cv::Mat confusionPicture(const cv::Mat_<int>& counts, std::span<const std::string> categories);

}  // namespace fragsight::media
