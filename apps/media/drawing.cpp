#include "apps/media/drawing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace fragsight::media {

cv::Mat colourCopy(const cv::Mat& image) {
  cv::Mat picture = image.clone();
  if (image.channels() == 1) cv::cvtColor(image, picture, cv::COLOR_GRAY2BGR);
  return picture;
}

void drawDetections(cv::Mat& picture, std::span<const Detection> detections) {
  const cv::Scalar green(80, 230, 40);
  const int unit = std::max(1, std::min(picture.cols, picture.rows) / 600);
  const double fontScale = 0.4 * unit;
  // Worst first, so that the best lie on top.
  for (std::size_t rank = detections.size(); rank-- > 0;) {
    const cv::Rect box = detections[rank].box;
    const std::string label = fmt::format("{:.2f}", detections[rank].score);
    const cv::Size tag =
        cv::getTextSize(label, cv::FONT_HERSHEY_SIMPLEX, fontScale, unit, nullptr) + cv::Size(4, 5) * unit;
    const cv::Point corner(std::max(0, std::min(box.x - unit, picture.cols - tag.width)),
                           std::max(0, box.y - tag.height));
    cv::rectangle(picture, box, green, 2 * unit);
    cv::rectangle(picture, cv::Rect(corner, tag), green, cv::FILLED);
    cv::putText(picture, label, corner + cv::Point(2 * unit, tag.height - 3 * unit), cv::FONT_HERSHEY_SIMPLEX,
                fontScale, cv::Scalar(0, 0, 0), unit, cv::LINE_AA);
  }
}

}  // namespace fragsight::media
