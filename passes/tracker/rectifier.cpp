#include "passes/tracker/rectifier.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <opencv2/imgproc.hpp>
#include <span>

#include "engine/arithmetic.hpp"
#include "passes/common/wide.hpp"

namespace fragsight {
namespace {

/// Pixels that are warped together, a step at a time, so that the compiler does all but the fetches in vectors.
constexpr int kWarpRun = 256;

/// Along one axis: the pixel before each place, and how far the place is towards the next.
struct Neighbours {
  /// A place beyond the image takes its edge, and one that is not a number its start.
  void set(int i, float place, int length) {
    const float inside = std::min(std::max(0.F, place), static_cast<float>(length - 1));
    before[i] = std::min(static_cast<int>(inside), length - 2);
    part[i] = inside - static_cast<float>(before[i]);
  }
  std::array<int, kWarpRun> before;
  std::array<float, kWarpRun> part;
};

/// Bilinear. cv::warpPerspective takes several times as long, and rounds places to 1/32 of a pixel.
FRAGSIGHT_WIDE void warpRun(const cv::Mat& image, cv::Vec3f start, cv::Vec3f step, std::span<float> levels) {
  const int count = static_cast<int>(levels.size());
  const cv::Size size(image.cols, image.rows);
  // NOLINTBEGIN(cppcoreguidelines-pro-type-member-init): clearing would take as long as filling.
  Neighbours across;
  Neighbours down;
  std::array<std::uint16_t, kWarpRun> upper;
  std::array<std::uint16_t, kWarpRun> lower;
  // NOLINTEND(cppcoreguidelines-pro-type-member-init)
  for (int i = 0; i < count; ++i) {
    const auto x = static_cast<float>(i);
    const float shrink = 1 / (start[2] + step[2] * x);
    across.set(i, (start[0] + step[0] * x) * shrink, size.width);
    down.set(i, (start[1] + step[1] * x) * shrink, size.height);
  }
  const std::uint8_t* pixels = image.data;
  const std::size_t pitch = image.step;
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) {
    const std::uint8_t* pair = pixels + down.before[i] * pitch + across.before[i];
    std::memcpy(&upper[i], pair, 2);
    std::memcpy(&lower[i], pair + pitch, 2);
  }
  static_assert(std::endian::native == std::endian::little);
  for (int i = 0; i < count; ++i) {
    const auto between = [&](int pair) {
      return static_cast<float>(pair & 255) + across.part[i] * static_cast<float>((pair >> 8) - (pair & 255));
    };
    levels[i] = between(upper[i]) + down.part[i] * (between(lower[i]) - between(upper[i]));
  }
}

/// A binomial filter of 3x3. `rows` are three of `width`, of which the first is spoilt.
FRAGSIGHT_WIDE void smoothRow(float* rows, std::size_t width, std::span<float> smoothed) {
  for (std::size_t x = 0; x < width; ++x) rows[x] += 2 * rows[x + width] + rows[x + 2 * width];
  for (std::size_t x = 0; x < smoothed.size(); ++x) smoothed[x] = (rows[x] + 2 * rows[x + 1] + rows[x + 2]) / 16;
}

cv::Rect grown(const cv::Rect& region, int margin) {
  return {region.x - margin, region.y - margin, region.width + 2 * margin, region.height + 2 * margin};
}

/// The next view of an object lies near this one.
int marginFor(const cv::Rect& region) { return 8 + std::max(region.width, region.height) / 8; }

/// The pixels of the image that a view of that size reads.
cv::Rect footprintOf(const cv::Matx33d& toImage, cv::Size view, cv::Size image) {
  const cv::Rect whole({}, image);
  cv::Rect footprint;
  for (const cv::Point2f corner : quadOf({{}, cv::Size2f(view)})) {
    const cv::Vec3d place = toImage * cv::Vec3d(corner.x, corner.y, 1);
    // A view that reaches the horizon has no bounds.
    if (!(place[2] * toImage(2, 2) > 0) || !std::isfinite(place[0] + place[1])) return whole;
    const auto inside = [&](int axis, int length) {
      return cvFloor(std::clamp(place[axis] / place[2], 0.0, length - 1.0));
    };
    footprint |= cv::Rect(inside(0, image.width), inside(1, image.height), 1, 1);
  }
  // Interpolation reads the next pixel, and the warp's floats round.
  return grown(footprint, 2) & whole;
}

}  // namespace

void Rectifier::reset(const cv::Mat& frame) {
  levels_.front().pixels = frame;
  for (Level& level : levels_) level.filled.clear();
  needed_.clear();
}

void Rectifier::load(const cv::Mat& grey) {
  reset(grey);
  levels_.front().filled = {{{}, grey.size()}};
}

void Rectifier::load(cv::Size size, Fetch fetch) {
  std::vector<cv::Rect> expected = needed_;
  fetched_.create(size, CV_8U);
  fetch_ = std::move(fetch);
  reset(fetched_);
  std::ranges::sort(expected, std::greater(), &cv::Rect::area);
  for (const cv::Rect& region : expected) require(0, region & cv::Rect({}, size), marginFor(region));
}

cv::Rect Rectifier::require(std::size_t level, const cv::Rect& region, int margin) {
  if (region.empty()) return region;
  auto& [pixels, filled] = levels_[level];
  const auto found = std::ranges::find_if(filled, [&](const cv::Rect& done) { return (done & region) == region; });
  if (found != filled.end()) return *found;
  const cv::Size size(frame().width >> level, frame().height >> level);
  cv::Rect wanted = grown(region, margin) & cv::Rect({}, size);
  if (level == 0) {
    fetch_(wanted).copyTo(pixels(wanted));
  } else {
    // The margin is halved only where it is at hand, since it is not worth reading the region again.
    const cv::Rect atHand = require(level - 1, {region.tl() * 2, region.size() * 2}, 2 * margin);
    wanted &=
        cv::Rect(cv::Point((atHand.x + 1) / 2, (atHand.y + 1) / 2), cv::Point(atHand.br().x / 2, atHand.br().y / 2));
    pixels.create(size, CV_8U);
    const cv::Rect source(wanted.tl() * 2, wanted.size() * 2);
    cv::resize(levels_[level - 1].pixels(source), pixels(wanted), wanted.size(), 0, 0, cv::INTER_AREA);
  }
  return filled.emplace_back(wanted);
}

cv::Mat_<float> Rectifier::view(const cv::Matx33d& toFrame, cv::Size size) {
  constexpr float kMaxStep = 1.5F;
  const float step = zoomAt(toFrame, cv::Point2f(cv::Size2f(size)) / 2);
  int times = 0;
  while (step > kMaxStep * static_cast<float>(1 << times) && (std::min(frame().width, frame().height) >> times) > 3)
    ++times;
  // With a pixel to spare all round, for the binomial filter.
  const cv::Matx33d toImage = enlargement(1.0 / (1 << times)) * toFrame * translation({-1, -1});
  const cv::Rect region =
      footprintOf(toImage, size + cv::Size(2, 2), {frame().width >> times, frame().height >> times});
  if (std::ssize(levels_) <= times) levels_.resize(times + 1);
  require(times, region, marginFor(region));
  needed_.emplace_back(region.tl() * (1 << times), region.size() * (1 << times));
  const cv::Mat& image = levels_[times].pixels;
  const cv::Matx33f scaled = toImage * (1 / cv::norm(toImage));
  const std::size_t width = roundUp(size.width + 2, 16);
  warped_.resize(width * (size.height + 2));
  smoothed_.resize(size.area());
  for (int y = 0; y < size.height + 2; ++y) {
    for (std::size_t x = 0; x < width; x += kWarpRun) {
      warpRun(image, scaled * cv::Vec3f(static_cast<float>(x), static_cast<float>(y), 1), scaled * cv::Vec3f(1, 0, 0),
              std::span(warped_).subspan(y * width + x, std::min<std::size_t>(width - x, kWarpRun)));
    }
  }
  for (std::size_t y = 0; y < static_cast<std::size_t>(size.height); ++y)
    smoothRow(&warped_[y * width], width, std::span(smoothed_).subspan(y * size.width, size.width));
  return {size.height, size.width, smoothed_.data()};
}

}  // namespace fragsight
