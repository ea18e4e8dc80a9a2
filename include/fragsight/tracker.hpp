#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/context.hpp>

namespace fragsight {

/// Corners in order around a convex shape, either way round. As in OpenCV, (0, 0) is the centre of the first pixel.
using Quad = std::array<cv::Point2f, 4>;

enum class TrackState { Tracking, Lost };

/// One object in one frame. While it is lost, the geometry is where it was last seen.
struct Track {
  int id = 0;
  TrackState state = TrackState::Tracking;
  float confidence = 0;                  ///< From 0 to 1: roughly, how much of the object is recognised.
  Quad quad{};                           ///< The corners that were given, in their order. They may leave the frame.
  cv::Rect2f box{};                      ///< The upright box around `quad`.
  cv::Matx33d homography{};              ///< From the image in which the object was added, to this one.
  std::vector<cv::Point2f> keypoints{};  ///< Those that were recognised as the object's.

  bool operator==(const Track&) const = default;
};

/// Gives an 8-bit grey image's keypoints, with `pt`, `response`, `angle` (in degrees) and `size` (twice the scale), as
/// `cv::SIFT::detect` does.
using KeypointSource = std::function<std::vector<cv::KeyPoint>(const cv::Mat& grey)>;

/// OpenCV's SIFT detector, on the host, as a `KeypointSource`.
std::vector<cv::KeyPoint> siftKeypoints(const cv::Mat& grey);

struct TrackerOptions {
  Executor executor = Executor::Auto;
  Cuda cuda = Cuda::Auto;   ///< It changes the time, and never the track.
  float threshold = 0.25F;  ///< With less confidence an object is lost.
  int classifiers = 60;     ///< For each object; each knows one keypoint.
  int selectors = 20;       ///< In each classifier.
  int features = 250;       ///< The Haar features that they choose from.
  int samples = 40;         ///< The keypoints that each object learns from in a frame.
  std::uint32_t seed = 1;
  /// Replaces the built-in keypoints, which follow SURF; docs/tracker.md tells of its patent.
  KeypointSource keypoints{};
  bool timePasses = false;
};

/// Follows flat or nearly flat textured objects through a sequence, and finds them again when they come back.
/// Images are 8-bit grey, BGR or BGRA; textures are grey, RGB or RGBA, with values from 0 to 1. Their size may change.
/// The same options and frames give the same tracks.
class Tracker {
 public:
  explicit Tracker(const Context& context, const TrackerOptions& options = {});
  Tracker(Tracker&& other) noexcept;
  Tracker& operator=(Tracker&& other) noexcept;
  ~Tracker();

  /// Learns an object from this view of it; ids count from 0. It may lie partly outside the image. Throws, and changes
  /// no track, if it is empty, not convex, outside the image, too small or too plain.
  Track add(const cv::Mat& image, const Quad& quad);
  Track add(const TextureView& texture, const Quad& quad);
  /// A negative width or height runs backwards.
  Track add(const cv::Mat& image, const cv::Rect2f& box);
  Track add(const TextureView& texture, const cv::Rect2f& box);
  void remove(int id);

  /// Every object in the next frame, in order of id.
  std::vector<Track> track(const cv::Mat& image);
  std::vector<Track> track(const TextureView& texture);

  void setThreshold(float threshold);

  /// Never `Auto`.
  [[nodiscard]] Executor executor() const;
  [[nodiscard]] bool usesCuda() const;
  /// Of the last frame, the host's stages too. Empty without `timePasses`.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const;

  /// The intermediate textures of the last frame; docs/tracker.md describes them.
  [[nodiscard]] std::vector<std::string> textureNames() const;
  /// Valid until the next frame.
  [[nodiscard]] TextureView texture(std::string_view name) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
