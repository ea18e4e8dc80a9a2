#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/context.hpp>

namespace fragsight {

/// In pixels. The length is from 4 to 1,000, and the width from 2 to 400.
struct LimbSize {
  float length = 0;
  float width = 0;
};

/// A bar that is lighter than both its sides, or darker.
struct Limb {
  cv::Point2f from;  ///< The ends of its axis, in pixels from the image's top-left corner. They may lie outside it.
  cv::Point2f to;
  float width = 0;
  float angle = 0;    ///< Of `to - from`, in degrees from 0 up to 180; 90 points down.
  float score = 0;    ///< The contrast of its weaker edge in its best channel. White against black is 1.
  bool dark = false;  ///< Darker than its sides in that channel, not lighter.

  bool operator==(const Limb&) const = default;
};

struct LimbOptions {
  Executor executor = Executor::Auto;
  /// If empty, sizes that suit a person who fills much of each image; docs/limbs.md gives them.
  std::vector<LimbSize> sizes{};
  int angles = 12;          ///< Evenly over 180 degrees, from 0. Up to 4,096 sizes times angles.
  float threshold = 0.05F;  ///< The lowest score to report, from 0 to 1.
  /// A limb yields to a better one if both its ends are nearer to that one's than this part of the shorter length.
  /// 0 keeps every maximum of every angle and size.
  float separation = 0.5F;
  std::optional<int> maxLimbs = 100;  ///< In each image. Empty for all.
  int framesInFlight = 3;
  bool timePasses = false;
};

/// Finds limb-like bars by FFT convolution with rotated edge masks. Images may be of any size up to the context's
/// limit, and may differ from one frame to the next. Results come best first, the same on every run.
class LimbFinder {
 public:
  explicit LimbFinder(const Context& context, const LimbOptions& options = {});
  LimbFinder(LimbFinder&& other) noexcept;
  LimbFinder& operator=(LimbFinder&& other) noexcept;
  ~LimbFinder();

  /// `image` is 8-bit grey, BGR or BGRA. Requires that no frame is in flight.
  std::vector<Limb> find(const cv::Mat& image);
  /// `texture` is grey, RGB or RGBA, with values from 0 to 1.
  std::vector<Limb> find(const TextureView& texture);
  /// The limbs of each image, up to 200 megapixels in all. Small images share one transform, whose rounding may move
  /// a score by a step from what `find` gives.
  std::vector<std::vector<Limb>> findAll(std::span<const cv::Mat> images);

  /// Starts a frame and returns; the image may then be changed. Requires `inFlight() < framesInFlight`.
  void submit(const cv::Mat& image);
  void submit(const TextureView& texture);
  /// Waits for the oldest frame in flight.
  std::vector<Limb> collect();
  [[nodiscard]] int inFlight() const;

  /// For frames submitted from now on.
  void setThreshold(float threshold);

  /// Never `Auto`.
  [[nodiscard]] Executor executor() const;
  /// Of the frame collected last. Empty without `timePasses`.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const;

  /// The intermediate textures of the frame submitted last; docs/limbs.md describes them.
  [[nodiscard]] std::vector<std::string> textureNames() const;
  /// Valid until the next frame is submitted.
  [[nodiscard]] TextureView texture(std::string_view name) const;

 private:
  friend class LimbFeed;
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
