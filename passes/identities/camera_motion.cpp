#include <fragsight/camera_motion.hpp>

#include <algorithm>
#include <array>
#include <deque>

#include "engine/fail.hpp"
#include "passes/common/opencv_geometry.hpp"
#include "passes/core/frame_texture.hpp"

namespace fragsight {
namespace {

constexpr int kThumbnailSide = 160;
constexpr int kPatch = 8;
constexpr int kReach = 12;
constexpr int kShifts = (2 * kReach) + 1;
constexpr int kPatchesAlong = 7;
constexpr int kSmallestSide = (2 * kReach) + kPatch + (2 * kPatchesAlong);

cv::Size thumbnailSizeFor(cv::Size frame) {
  const double scale = 1.0 * kThumbnailSide / std::max(frame.width, frame.height);
  return {std::max(cvRound(frame.width * scale), kSmallestSide),
          std::max(cvRound(frame.height * scale), kSmallestSide)};
}

cv::Point spacingIn(cv::Size thumbnail) {
  constexpr int kUsed = (2 * kReach) + kPatch;
  return {(thumbnail.width - kUsed) / (kPatchesAlong - 1), (thumbnail.height - kUsed) / (kPatchesAlong - 1)};
}

/// It is the first by rows, as cv::minMaxLoc gives it. Taking the columns side by side is several times faster.
cv::Point placeOfLeast(const cv::Mat_<float>& differences) {
  std::array<float, kShifts> columns{};
  std::copy_n(differences[0], kShifts, columns.begin());
  for (int y = 1; y < kShifts; ++y)
    std::ranges::transform(columns, std::span(differences[y], kShifts), columns.begin(),
                           [](float a, float b) { return std::min(a, b); });
  const float least = std::ranges::min(columns);
  for (int y = 0; y < kShifts; ++y) {
    const auto x = static_cast<int>(std::find(differences[y], differences[y] + kShifts, least) - differences[y]);
    if (x < kShifts) return {x, y};
  }
  return {};
}

/// Where a patch was in the last thumbnail, from where it is now. It is empty if the patch is flat, an edge, or gone.
std::optional<cv::Point2f> shiftIn(const cv::Mat_<float>& differences) {
  const cv::Point best = placeOfLeast(differences);
  const double least = differences(best);
  if (!cv::Rect(1, 1, kShifts - 2, kShifts - 2).contains(best)) return std::nullopt;
  const auto at = [&](int x, int y) { return differences(best.y + y, best.x + x); };
  const cv::Vec2f slope(at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1));
  const float mixed = (at(1, 1) + at(-1, -1) - at(1, -1) - at(-1, 1)) / 4;
  const cv::Matx22f curvature(at(1, 0) + at(-1, 0) - (2 * at(0, 0)), mixed, mixed,
                              at(0, 1) + at(0, -1) - (2 * at(0, 0)));
  const double flattest = (cv::trace(curvature) / 2) - std::hypot((curvature(0, 0) - curvature(1, 1)) / 2, mixed);
  constexpr double kNoise = 4.0 / (255 * 255);
  if (flattest < kNoise + least) return std::nullopt;
  // A patch that has not changed fits at a whole shift, whatever the parabola through its neighbours says.
  const cv::Vec2f fraction = least < flattest / 200 ? cv::Vec2f() : curvature.inv() * slope * -0.5F;
  if (cv::norm(fraction, cv::NORM_INF) > 1) return std::nullopt;
  return cv::Point2f(best - cv::Point(kReach, kReach)) + cv::Point2f(fraction);
}

std::optional<cv::Matx23f> fitMotion(const cv::Mat& differences, cv::Size frame, std::span<const cv::Rect2f> objects) {
  const cv::Size thumbnail = thumbnailSizeFor(frame);
  const cv::Point2f pixel(1.0 * frame.width / thumbnail.width, 1.0 * frame.height / thumbnail.height);
  const auto inFrame = [&](cv::Point2f point) { return cv::Point2f(point.x * pixel.x, point.y * pixel.y); };
  std::vector<cv::Point2f> before;
  std::vector<cv::Point2f> after;
  for (int i = 0; i < kPatchesAlong * kPatchesAlong; ++i) {
    const cv::Point place(i % kPatchesAlong, i / kPatchesAlong);
    const cv::Point2f corner(kReach + (place.x * spacingIn(thumbnail).x), kReach + (place.y * spacingIn(thumbnail).y));
    const cv::Rect2f patch(inFrame(corner), inFrame(corner + cv::Point2f(kPatch, kPatch)));
    if (std::ranges::any_of(objects, [&](const cv::Rect2f& object) { return !(object & patch).empty(); })) continue;
    if (const auto shift = shiftIn(differences(cv::Rect(place * kShifts, cv::Size(kShifts, kShifts))))) {
      after.push_back((patch.tl() + patch.br()) / 2);
      before.push_back(after.back() + inFrame(*shift));
    }
  }
  constexpr int kMinPatches = 6;
  const auto patches = static_cast<int>(after.size());
  if (patches < kMinPatches) return std::nullopt;
  // A fixed camera must not drift, and it needs no fit.
  int still = 0;
  for (int i = 0; i < patches; ++i) still += cv::norm(after[i] - before[i]) < 0.05 * pixel.x ? 1 : 0;
  if (2 * still > patches) return cv::Matx23f::eye();
  std::vector<uchar> agreeing;
  const cv::Mat motion = cv::estimateAffinePartial2D(before, after, agreeing, cv::RANSAC, 0.6 * pixel.x, 200);
  if (motion.empty() || cv::countNonZero(agreeing) < std::max(kMinPatches, patches / 2)) return std::nullopt;
  return static_cast<cv::Matx23f>(motion);
}

}  // namespace

class CameraMotion::Impl {
 public:
  Impl(const Context& context, Executor executor)
      : workspace(context, {.executor = executor}),
        uploader_(workspace, 4),
        shrink_(workspace, "thumbnail", "common/thumbnail.glsl"),
        compare_(workspace, "differences", "identities/differences.glsl",
                 engine::Defines().set("PATCH", kPatch).set("REACH", kReach)),
        thumbnail_(workspace.device()) {}

  void submit(const Frame& frame) {
    checkFrame(frame);
    const auto [picture, size] = uploader_.textureOf(frame, false);
    std::vector<engine::Argument> arguments{{"frame", picture},
                                            {"frameSize", size},
                                            {"bottomUp", picture.bottomUp},
                                            {"isColour", isColour(picture.format)}};
    if (picture.size != size) arguments.emplace_back("storedWidth", picture.size.width);
    shrink_.variant(picture.size != size).run(thumbnail_.reshape({Format::R32F, thumbnailSizeFor(size)}), arguments);
    Stream& stream =
        streams.try_emplace(frame.info().stream, Stream{{}, engine::Texture(workspace.device())}).first->second;
    InFlight entry{size};
    if (stream.size == size) {
      engine::Texture& differences =
          workspace.texture("differences", {Format::R32F, cv::Size(1, 1) * (kPatchesAlong * kShifts)});
      compare_.run(differences,
                   {{"current", thumbnail_}, {"last", stream.thumbnail}, {"spacing", spacingIn(thumbnail_.size())}});
      if (spare_.empty()) spare_.emplace_back(workspace.device());
      entry.differences.emplace(std::move(spare_.back())).start(differences.view());
      spare_.pop_back();
    }
    stream.size = size;
    std::swap(stream.thumbnail, thumbnail_);
    frames_.push_back(std::move(entry));
  }

  std::optional<cv::Matx23f> collect(std::span<const cv::Rect2f> objects) {
    if (frames_.empty()) fail(ErrorKind::Argument, "no frame is in flight; submit one before collecting");
    InFlight entry = std::move(frames_.front());
    frames_.pop_front();
    if (!entry.differences) return std::nullopt;
    return fitMotion(spare_.emplace_back(std::move(*entry.differences)).finish(), entry.size, objects);
  }

  struct Stream {
    cv::Size size;
    engine::Texture thumbnail;
  };

  engine::Workspace workspace;
  std::map<int, Stream> streams;

 private:
  struct InFlight {
    cv::Size size;
    std::optional<engine::Readback> differences{};
  };

  FrameUploader uploader_;
  FramePass shrink_;
  engine::Pass compare_;
  engine::Texture thumbnail_;
  std::deque<InFlight> frames_;
  std::vector<engine::Readback> spare_;
};

CameraMotion::CameraMotion(const Context& context, Executor executor) {
  const Context::Scope scope(context);
  impl_ = std::make_unique<Impl>(context, executor);
}

CameraMotion::CameraMotion(CameraMotion&& other) noexcept = default;
CameraMotion& CameraMotion::operator=(CameraMotion&& other) noexcept = default;
CameraMotion::~CameraMotion() = default;

void CameraMotion::submit(const Frame& frame) {
  const engine::Device::Scope scope(impl_->workspace.device());
  impl_->submit(frame);
}

std::optional<cv::Matx23f> CameraMotion::collect(std::span<const cv::Rect2f> objects) {
  const engine::Device::Scope scope(impl_->workspace.device());
  return impl_->collect(objects);
}

void CameraMotion::forget(int stream) {
  const engine::Device::Scope scope(impl_->workspace.device());
  impl_->streams.erase(stream);
}

}  // namespace fragsight
