#include "toolkit/batch/following.hpp"

#include <opencv2/imgproc.hpp>
#include <utility>

#include "passes/common/opencv_geometry.hpp"
#include "toolkit/batch/progress.hpp"
#include "toolkit/following/detections.hpp"

namespace fragsight::batch {
namespace {

void noteShapesOutside(const following::Options& options, cv::Size frame) {
  const auto note = [&](const std::string& name, const std::vector<cv::Point2f>& points) {
    // Boxes are cut to the frame, so an object can be on its very edge.
    if ((cv::boundingRect(points) & cv::Rect({}, frame + cv::Size(1, 1))).empty())
      say(fmt::format("{} lies outside the frame of {}x{} pixels, and counts nothing", name, frame.width,
                      frame.height));
  };
  for (const auto& [name, from, to] : options.lines) note(name, {from, to});
  for (const auto& [name, corners] : options.zones) note(name, corners);
}

}  // namespace

Following::Following(const Settings& settings, const Task& task, double threshold)
    : settings_(settings),
      task_(task),
      threshold_(static_cast<float>(threshold)),
      motion_(task.pipeline.context(), task.pipeline.executor()) {}

void Following::submit(const InputFrame& frame, Pipeline& pipeline) {
  if (!frame.reported) return pipeline.submit(*frame.prepared);
  // Both then read one texture.
  const Frame converted = pipeline.converted(*frame.prepared);
  const FrameData& data = dataOf(converted);
  const FrameInfo info{frame.time.value_or(0), static_cast<int>(frame.stream)};
  const Frame shared = data.texture ? Frame(*data.texture, info) : Frame(data.image, info);
  pipeline.submit(shared);
  try {
    motion_.submit(shared);
  } catch (const Error& error) {
    // The two would be out of step from here on.
    throw Error(ErrorKind::Device, error.what());
  }
}

void Following::follow(InputFrame& frame, const std::optional<Result>& result, bool wasSubmitted) {
  if (wasSubmitted && frame.reported) {
    std::vector<following::Detection> detections;
    if (result) detections = following::detectionsIn(*result, task_.pipeline.spec().schema, task_.classes);
    const std::optional<cv::Matx23f> motion = motion_.collect(following::boxesOf(detections));
    following::Follower& follower =
        followers_.try_emplace(frame.stream, settings_.following, settings_.drawFolder.has_value()).first->second;
    if (result && !std::exchange(checkedShapes_, true)) noteShapesOutside(settings_.following, frame.size);
    if (result) frame.followed = follower.follow(detections, threshold_, frame.time.value_or(0), motion);
  }
  if (!frame.endsStream) return;
  followers_.erase(frame.stream);
  motion_.forget(static_cast<int>(frame.stream));
}

}  // namespace fragsight::batch
