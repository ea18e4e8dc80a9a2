#pragma once

#include <algorithm>
#include <opencv2/core/types.hpp>

namespace fragsight::viewer {

/// Where a picture lies in the window. All is in the screen's own pixels.
class Viewport {
 public:
  /// A picture of another size is fitted anew.
  void place(cv::Size picture, const cv::Rect2f& area) {
    if (picture != picture_) fitted_ = true;
    picture_ = picture;
    area_ = area;
    if (fitted_) fit();
  }

  void fit() {
    fitted_ = true;
    zoom_ = fittingZoom();
    middle_ = cv::Point2f(picture_.width, picture_.height) / 2;
  }

  /// What is at `anchor` stays there.
  void zoomBy(float factor, cv::Point2f anchor) {
    const cv::Point2f held = middle_ + (anchor - centre()) / zoom_;
    zoom_ = std::clamp(zoom_ * factor, std::min(fittingZoom(), 1.0F) / 2, std::max(fittingZoom(), 128.0F));
    middle_ = held;
    pan(anchor - centre());
  }

  void pan(cv::Point2f shift) {
    fitted_ = false;
    middle_ -= shift / zoom_;
    middle_ = {std::clamp<float>(middle_.x, 0, picture_.width), std::clamp<float>(middle_.y, 0, picture_.height)};
  }

  [[nodiscard]] cv::Point2f toScreen(cv::Point2f point) const { return origin() + point * zoom_; }
  [[nodiscard]] cv::Point2f toPicture(cv::Point2f point) const { return (point - origin()) / zoom_; }
  [[nodiscard]] cv::Point2f centre() const { return (area_.tl() + area_.br()) / 2; }
  [[nodiscard]] const cv::Rect2f& area() const { return area_; }
  [[nodiscard]] cv::Size picture() const { return picture_; }
  /// One that puts a picture of another size in the same place.
  [[nodiscard]] Viewport forPicture(cv::Size picture) const {
    Viewport other = *this;
    const float scale = static_cast<float>(picture.width) / static_cast<float>(picture_.width);
    other.picture_ = picture;
    other.middle_ = cv::Point2f(middle_.x * scale, middle_.y * picture.height / picture_.height);
    other.zoom_ /= scale;
    return other;
  }
  [[nodiscard]] float zoom() const { return zoom_; }

 private:
  /// On a whole pixel, so that at 100% nothing is blurred.
  [[nodiscard]] cv::Point2f origin() const { return cv::Point(centre() - middle_ * zoom_); }
  [[nodiscard]] float fittingZoom() const {
    return std::max(1e-4F,
                    std::min(area_.width / std::max(picture_.width, 1), area_.height / std::max(picture_.height, 1)));
  }

  cv::Size picture_;
  cv::Rect2f area_;
  cv::Point2f middle_;
  float zoom_ = 1;
  bool fitted_ = true;
};

}  // namespace fragsight::viewer
