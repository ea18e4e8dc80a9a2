#include "toolkit/training/augment.hpp"

#include <opencv2/imgproc.hpp>

#include "passes/common/opencv_geometry.hpp"

namespace fragsight::training {
namespace {

struct Pose {
  cv::Point2d shift{};
  double scale = 1;
  double degrees = 0;
};

cv::Mat cutTile(const cv::Mat& crop, cv::Size tile, const Pose& pose) {
  const cv::Point2d middle = cv::Point2d(crop.cols - 1, crop.rows - 1) / 2;
  cv::Matx23d warp = cv::getRotationMatrix2D_(middle, pose.degrees, pose.scale);
  const cv::Size corner = (crop.size() - tile) / 2;
  warp(0, 2) += pose.shift.x - corner.width;
  warp(1, 2) += pose.shift.y - corner.height;
  cv::Mat result;
  cv::warpAffine(crop, result, warp, tile, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  return result;
}

bool happens(double chance, cv::RNG& random) { return random.uniform(0.0, 1.0) < chance; }

}  // namespace

cv::Mat centreTile(const cv::Mat& crop, cv::Size tile) { return cutTile(crop, tile, {}); }

cv::Mat jitteredTile(const cv::Mat& crop, cv::Size tile, int cell, cv::RNG& random) {
  const double reach = cell / 4.0;
  cv::Mat result = cutTile(crop, tile,
                           {.shift = {random.uniform(-reach, reach), random.uniform(-reach, reach)},
                            .scale = random.uniform(0.96, 1.04),
                            .degrees = random.uniform(-3.0, 3.0)});
  if (happens(0.15, random)) {
    // As a small object looks once the pyramid has enlarged it.
    const double factor = random.uniform(0.4, 0.75);
    cv::resize(result, result, {}, factor, factor, cv::INTER_AREA);
    cv::resize(result, result, tile, 0, 0, cv::INTER_LINEAR);
  }
  if (happens(0.1, random)) {
    const double contrast = random.uniform(0.4, 0.9);
    result.convertTo(result, -1, contrast, 100 * (1 - contrast));
  }
  return result;
}

cv::Mat sometimesGrey(const cv::Mat& image, cv::RNG& random) {
  if (!happens(0.3, random)) return image;
  cv::Mat grey;
  cv::cvtColor(image, grey, cv::COLOR_BGR2GRAY);
  cv::cvtColor(grey, grey, cv::COLOR_GRAY2BGR);
  return grey;
}

cv::Mat flipped(const cv::Mat& image, int flips) {
  cv::Mat result = image.clone();
  if ((flips & 1) != 0) cv::flip(result, result, 1);
  if ((flips & 2) != 0) cv::flip(result, result, 0);
  return result;
}

}  // namespace fragsight::training
