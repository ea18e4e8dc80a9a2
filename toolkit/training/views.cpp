#include "toolkit/training/views.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "toolkit/evaluation/matching.hpp"
#include "toolkit/training/augment.hpp"

namespace fragsight::training {
namespace {

View viewOf(const cv::Mat& image, std::span<const LabelledBox> labels, cv::Rect part, cv::Size size, bool mirrored) {
  View view{{}, {labels.begin(), labels.end()}};
  cv::resize(image(part), view.picture, size, 0, 0, cv::INTER_AREA);
  if (mirrored) view.picture = flipped(view.picture, 1);
  const double across = static_cast<double>(size.width) / part.width;
  const double down = static_cast<double>(size.height) / part.height;
  for (LabelledBox& label : view.labels) {
    cv::Rect2d& box = label.box;
    box = {(box.x - part.x) * across, (box.y - part.y) * down, box.width * across, box.height * down};
    if (mirrored) box.x = size.width - box.br().x;
  }
  return view;
}

cv::Size timesOf(cv::Size size, double factor) {
  return {std::max(cvRound(size.width * factor), 1), std::max(cvRound(size.height * factor), 1)};
}

}  // namespace

cv::Mat cropAround(const cv::Mat& image, const cv::Rect2d& box, double scale, cv::Size size) {
  const cv::Point2d centre = (box.tl() + box.br()) / 2;
  const cv::Point2d reach = cv::Point2d(size.width + 4, size.height + 4) * scale / 2;
  const cv::Rect part = cv::Rect(cv::Point(centre - reach), cv::Point(centre + reach)) & cv::Rect({}, image.size());
  // A warp would skip pixels, so any reduction is done first, by averaging.
  cv::Mat reduced;
  cv::resize(image(part), reduced, timesOf(part.size(), std::min(1 / scale, 1.0)), 0, 0, cv::INTER_AREA);
  const double across = static_cast<double>(reduced.cols) / part.width;
  const double down = static_cast<double>(reduced.rows) / part.height;
  const cv::Point2d first = centre - cv::Point2d(part.tl()) - cv::Point2d(size.width - 1, size.height - 1) * scale / 2;
  const cv::Matx23d source(scale * across, 0, first.x * across - 0.5, 0, scale * down, first.y * down - 0.5);
  cv::Mat crop;
  cv::warpAffine(reduced, crop, source, size, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  return crop;
}

bool View::isBackground(const cv::Rect2d& box) const {
  constexpr double kMaxOverlap = 0.3;
  return std::ranges::none_of(labels, [&](const LabelledBox& label) {
    // A box that is not learnt from may be of any shape, and hold several objects.
    if (label.role != BoxRole::Object && (box & label.box).area() > kMaxOverlap * box.area()) return true;
    return evaluation::intersectionOverUnion(box, label.box) > kMaxOverlap;
  });
}

std::vector<View> viewsOf(const cv::Mat& image, std::span<const LabelledBox> labels, bool mirrored, cv::RNG& random) {
  constexpr double kViewPixels = 1e6;
  const cv::Rect whole({}, image.size());
  const double share = kViewPixels / static_cast<double>(image.total());
  if (share >= 0.5) {
    // Another size each time puts the pyramid's levels between those of the rounds before.
    return {viewOf(image, labels, whole, timesOf(image.size(), random.uniform(0.85, 1.0)), mirrored)};
  }
  const cv::Size size = timesOf(image.size(), std::sqrt(share));
  const cv::Point corner{random.uniform(0, image.cols - size.width + 1),
                         random.uniform(0, image.rows - size.height + 1)};
  return {viewOf(image, labels, whole, timesOf(size, random.uniform(0.85, 1.0)), mirrored),
          viewOf(image, labels, {corner, size}, size, mirrored)};
}

}  // namespace fragsight::training
