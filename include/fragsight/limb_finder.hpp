#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/pipeline_base.hpp>

namespace fragsight {

/// A size of limb to look for.
struct LimbSize {
  float length = 0;  ///< The length is from 4 to 1,000 pixels.
  float width = 0;   ///< The width is from 2 to 400 pixels.
};

/// A bar that is lighter than both its sides, or darker. Places are in pixels from the image's top-left corner.
struct Limb {
  cv::Point2f from;   ///< The axis starts here, which may be outside the image.
  cv::Point2f to;     ///< The axis ends here, which may be outside the image.
  float width = 0;    ///< The width is in pixels.
  float angle = 0;    ///< The angle of `to - from` runs from 0 up to 180 degrees, and 90 points down.
  float score = 0;    ///< The score is the contrast of the weaker edge in the best channel. White against black is 1.
  bool dark = false;  ///< This is true if the bar is darker than its sides in that channel.

  bool operator==(const Limb&) const = default;
};

/// The options of a `LimbFinder`.
struct LimbOptions {
  /// This chooses how the passes are run.
  Executor executor = Executor::Auto;
  /// The finder looks for these sizes. If there are none, it takes sizes that suit a person who fills much of each
  /// image.
  std::vector<LimbSize> sizes{};
  /// The finder tries this many angles, evenly over 180 degrees from 0. Sizes times angles may be up to 4,096.
  int angles = 12;
  /// The finder reports no lower score than this, from 0 to 1.
  float threshold = 0.05F;
  /// A limb is suppressed if both its ends are nearer to a better limb's than this part of the shorter length.
  /// A separation of 0 keeps every maximum of every angle and size.
  float separation = 0.5F;
  /// The finder reports only this many of the best limbs in each image, or all if this is empty.
  std::optional<int> maxLimbs = 100;
  /// This many frames may be submitted before one must be collected, from 1 to 64.
  int framesInFlight = 3;
  /// If this is true, `passTimes` gives each pass's time.
  bool timePasses = false;
};

/// Finds limb-like bars by FFT convolution with rotated edge masks. Images may be of any size up to the context's
/// limit, and may differ from one frame to the next. Results come best first, the same on every run.
class FRAGSIGHT_EXPORT LimbFinder : public PipelineBase {
 public:
  /// Makes a finder on that context. Throws if an option is out of range.
  explicit LimbFinder(const Context& context, const LimbOptions& options = {});

  /// Returns the limbs in an 8-bit grey, BGR or BGRA image. Requires that no frame is in flight.
  std::vector<Limb> find(const cv::Mat& image);
  /// Returns the limbs in a grey, RGB or RGBA texture with values from 0 to 1.
  std::vector<Limb> find(const TextureView& texture);
  /// Returns the limbs in a frame that other pipelines may share.
  std::vector<Limb> find(const Frame& frame);
  /// Returns the limbs of each image, for up to 200 megapixels in all. Small images share one transform, whose rounding
  /// may move a score by a step from what `find` gives.
  std::vector<std::vector<Limb>> findAll(std::span<const cv::Mat> images);
  /// Waits for the oldest frame in flight, and returns its limbs.
  std::vector<Limb> collect();

  /// Sets the lowest score to report, for frames submitted from now on.
  void setThreshold(float threshold);
};

}  // namespace fragsight
