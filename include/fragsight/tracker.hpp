#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/pipeline_base.hpp>

namespace fragsight {

/// A quad's corners are in order around a convex shape, either way round. As in OpenCV, (0, 0) is the centre of the
/// first pixel.
using Quad = std::array<cv::Point2f, 4>;

/// Says whether an object is seen in a frame.
enum class TrackState { Tracking, Lost };

/// One object in one frame. While it is lost, the geometry is where it was last seen.
struct Track {
  int id = 0;                               ///< The id counts the objects that were added before this one.
  TrackState state = TrackState::Tracking;  ///< The state says whether the object is seen in this frame.
  float confidence = 0;                     ///< The confidence is roughly how much of it is recognised, from 0 to 1.
  Quad quad{};                              ///< The quad has the corners that were given. They may leave the frame.
  cv::Rect2f box{};                         ///< The box is upright, and lies around `quad`.
  cv::Matx33d homography{};                 ///< The homography leads from the image in which it was added to this one.
  std::vector<cv::Point2f> keypoints{};     ///< These were recognised on the object. Correlation gives none.

  bool operator==(const Track&) const = default;
};

/// Gives an 8-bit grey image's keypoints, with `pt`, `response`, `angle` (in degrees) and `size` (twice the scale), as
/// `cv::SIFT::detect` does.
using KeypointSource = std::function<std::vector<cv::KeyPoint>(const cv::Mat& grey)>;

/// Runs OpenCV's SIFT detector on the host. It can serve as a `KeypointSource`.
FRAGSIGHT_EXPORT std::vector<cv::KeyPoint> siftKeypoints(const cv::Mat& grey);

/// Chooses how objects are followed.
enum class TrackMethod {
  Auto,         ///< Keypoints are used where they suit the object, and the filter where they do not or have lost it.
  Keypoints,    ///< This is the paper's tracker. It gives the corners of flat, textured objects as they turn and tilt.
  Correlation,  ///< A correlation filter gives the box of any object. It uses nothing of SURF.
};

/// The options of a `Tracker`.
struct TrackerOptions {
  /// This chooses how the passes are run.
  Executor executor = Executor::Auto;
  /// This chooses whether CUDA kernels do part of the work. It changes the time, and never the track.
  Cuda cuda = Cuda::Auto;
  /// An object with less confidence than this is lost.
  float threshold = 0.25F;
  /// Each object has this many classifiers, and each of those knows one keypoint.
  int classifiers = 60;
  /// Each classifier has this many selectors.
  int selectors = 20;
  /// The selectors choose from this many Haar features.
  int features = 250;
  /// Each object learns from this many keypoints in a frame.
  int samples = 40;
  /// The same seed gives the same tracks.
  std::uint32_t seed = 1;
  /// This function replaces the built-in keypoints, which follow SURF. docs/tracker.md tells of its patent.
  KeypointSource keypoints{};
  /// If this is true, `passTimes` gives each pass's time.
  bool timePasses = false;
  /// This chooses how objects are followed. The options from `classifiers` to `keypoints` do not affect the filter.
  TrackMethod method = TrackMethod::Auto;
};

/// Follows objects through a sequence, and finds them again when they come back. They can be added and removed between
/// any two frames.
/// Images are 8-bit grey, BGR or BGRA; textures are grey, RGB or RGBA, with values from 0 to 1. Their size may change.
/// The same options and frames give the same tracks.
class FRAGSIGHT_EXPORT Tracker : public PipelineBase {
 public:
  /// Makes a tracker that has no objects yet. Throws if an option is out of range, or if CUDA is demanded and missing.
  explicit Tracker(const Context& context, const TrackerOptions& options = {});

  /// Learns an object from its corners in this image, and returns its first track. Ids count from 0. The object may lie
  /// partly outside the image. Throws, and changes no track, if it is empty, not convex, outside the image, too small
  /// or too plain.
  Track add(const cv::Mat& image, const Quad& quad);
  /// Learns an object from its corners in this texture.
  Track add(const TextureView& texture, const Quad& quad);
  /// Learns an object from its corners in a frame that other pipelines may share.
  Track add(const Frame& frame, const Quad& quad);
  /// Learns an object from a box in this image. A negative width or height runs backwards.
  Track add(const cv::Mat& image, const cv::Rect2f& box);
  /// Learns an object from a box in this texture.
  Track add(const TextureView& texture, const cv::Rect2f& box);
  /// Learns an object from a box in a frame that other pipelines may share.
  Track add(const Frame& frame, const cv::Rect2f& box);
  /// Forgets an object. Throws if none has that id.
  void remove(int id);

  /// Returns every object's track in the next image, in order of id.
  std::vector<Track> track(const cv::Mat& image);
  /// Returns every object's track in the next texture. On a GPU, only the regions around the objects are read back,
  /// unless `TrackerOptions::keypoints` needs the whole picture.
  std::vector<Track> track(const TextureView& texture);
  /// Returns every object's track in the next frame, which other pipelines may share.
  std::vector<Track> track(const Frame& frame);
  /// Returns every object's track in the frame that was submitted. Only one frame may be in flight.
  std::vector<Track> collect();

  /// Sets the confidence below which an object is lost.
  void setThreshold(float threshold);
};

}  // namespace fragsight
