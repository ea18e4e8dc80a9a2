#include <algorithm>
#include <opencv2/features2d.hpp>
#include <tuple>
#include <utility>

#include "engine/fail.hpp"
#include "passes/tracker/keypoints.hpp"

namespace fragsight {
namespace {

class SourceFinder : public KeypointFinder {
 public:
  explicit SourceFinder(KeypointSource source) : source_(std::move(source)) {}

  void start(const cv::Mat& grey, const engine::Texture& /*integral*/) override { grey_ = grey; }

  std::vector<cv::KeyPoint> finish() override {
    const cv::Mat grey = std::exchange(grey_, {});
    std::vector<cv::KeyPoint> keypoints = source_(grey);
    for (const cv::KeyPoint& keypoint : keypoints) {
      requireRange("a keypoint's x", keypoint.pt.x, -1, grey.cols);
      requireRange("a keypoint's y", keypoint.pt.y, -1, grey.rows);
      requireRange("a keypoint's size", keypoint.size, 0.1, 1e5);
      requireRange("a keypoint's angle", keypoint.angle, -360, 360);
      requireRange("a keypoint's response", keypoint.response, -1e38, 1e38);
    }
    // A total order, since a threaded detector may list them in any.
    std::ranges::sort(keypoints, {}, [](const cv::KeyPoint& keypoint) {
      return std::tuple(-keypoint.response, keypoint.pt.y, keypoint.pt.x, keypoint.size, keypoint.angle);
    });
    keypoints.resize(std::min(keypoints.size(), kMaxCount));
    return keypoints;
  }

 private:
  KeypointSource source_;
  cv::Mat grey_;
};

}  // namespace

std::vector<cv::KeyPoint> siftKeypoints(const cv::Mat& grey) {
  std::vector<cv::KeyPoint> keypoints;
  cv::SIFT::create()->detect(grey, keypoints);
  return keypoints;
}

std::unique_ptr<KeypointFinder> makeSourceFinder(KeypointSource source) {
  return std::make_unique<SourceFinder>(std::move(source));
}

}  // namespace fragsight
