#include "passes/tracker/rectifier.hpp"

#include <opencv2/imgproc.hpp>

namespace fragsight {

void Rectifier::load(const cv::Mat& grey) {
  halvings_.front() = grey;
  made_ = 1;
}

const cv::Mat& Rectifier::halving(std::size_t times) {
  if (halvings_.size() <= times) halvings_.resize(times + 1);
  for (; made_ <= times; ++made_) {
    const cv::Mat& larger = halvings_[made_ - 1];
    const cv::Size half = larger.size() / 2;
    cv::resize(larger(cv::Rect({}, half * 2)), halvings_[made_], half, 0, 0, cv::INTER_AREA);
  }
  return halvings_[times];
}

const cv::Mat_<float>& Rectifier::view(const cv::Matx33d& toFrame, cv::Size size) {
  constexpr float kWidestStep = 1.5F;
  const float step = zoomAt(toFrame, cv::Point2f(cv::Size2f(size)) / 2);
  int times = 0;
  while (step > kWidestStep * static_cast<float>(1 << times) && std::min(frame().width, frame().height) >> times > 1)
    ++times;
  cv::warpPerspective(halving(times), warped_, enlargement(1.0 / (1 << times)) * toFrame, size,
                      cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  const cv::Matx13f binomial(0.25F, 0.5F, 0.25F);
  cv::sepFilter2D(warped_, smoothed_, CV_32F, binomial, binomial);
  return smoothed_;
}

}  // namespace fragsight
