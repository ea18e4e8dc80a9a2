#include "passes/objects/views.hpp"

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"

namespace fragsight {
namespace {

constexpr int kMaxTiles = 4096;

// YuNet was trained on faces from 10 to about 300 pixels. It is at its best well within those, and the levels overlap.
constexpr double kMinFace = 10;
constexpr double kEasyFace = 24;
constexpr double kLargeFace = 160;
constexpr double kLevelStep = 4;
/// A level with a longer side is tiled, which bounds the memory.
constexpr int kMaxLevelSide = 2560;

double scaleToFit(cv::Size part, cv::Size room) {
  return std::min(1.0 * room.width / part.width, 1.0 * room.height / part.height);
}

/// The part at that scale, padded as in the model's training.
FrameView letterboxed(const cv::Rect& part, double scale, const DetectorDesign& design) {
  // YOLOX truncates the scaled size, and Ultralytics rounds it.
  const auto scaled = [&](int length) {
    return std::max(design.centred ? cvRound(length * scale) : cvFloor((length * scale) + 1e-6), 1);
  };
  const cv::Size inner(scaled(part.width), scaled(part.height));
  const int step = design.sizeStep;
  const cv::Size size = step > 0 ? cv::Size(roundUp(inner.width, step), roundUp(inner.height, step)) : *design.size;
  const cv::Point2d pad = design.centred ? cv::Point(size - inner) : cv::Point();
  const cv::Point2d pixel(1.0 * part.width / inner.width, 1.0 * part.height / inner.height);
  const cv::Rect2d area(part.x - (std::floor(pad.x / 2) * pixel.x), part.y - (std::floor(pad.y / 2) * pixel.y),
                        size.width * pixel.x, size.height * pixel.y);
  return {{size, area}, part};
}

int tilesAlong(int length, int side, int overlap) {
  return length <= side ? 1 : divideUp(length - overlap, side - overlap);
}

/// They are spread evenly, and share at least `overlap` pixels.
std::vector<cv::Rect> tilesOf(cv::Size frame, cv::Size tile, int overlap) {
  tile = {std::min(tile.width, frame.width), std::min(tile.height, frame.height)};
  const cv::Size counts(tilesAlong(frame.width, tile.width, overlap), tilesAlong(frame.height, tile.height, overlap));
  if (1.0 * counts.width * counts.height > kMaxTiles) {
    fail(ErrorKind::Argument, "a frame of {}x{} would have more than {} tiles; give a larger --tile or --min-size",
         frame.width, frame.height, kMaxTiles);
  }
  const auto start = [](int index, int count, int room) {
    return cvRound(1.0 * index * room / std::max(count - 1, 1));
  };
  std::vector<cv::Rect> tiles;
  tiles.reserve(counts.area());
  for (int i = 0; i < counts.area(); ++i) {
    tiles.emplace_back(cv::Point(start(i % counts.width, counts.width, frame.width - tile.width),
                                 start(i / counts.width, counts.height, frame.height - tile.height)),
                       tile);
  }
  return tiles;
}

std::vector<cv::Rect> chosenTilesOf(cv::Size frame, int side) { return tilesOf(frame, {side, side}, side / 5); }

/// The fewest tiles that are not too long at that scale, each no larger than it must be.
std::vector<cv::Rect> neededTilesOf(cv::Size frame, double scale) {
  const int overlap = cvCeil(kLargeFace / scale);
  const auto sideAlong = [&](int length) {
    const int count = tilesAlong(length, cvFloor(std::min(kMaxLevelSide / scale, 1e9)), overlap);
    return divideUp(length + ((count - 1) * overlap), count);
  };
  return tilesOf(frame, {sideAlong(frame.width), sideAlong(frame.height)}, overlap);
}

std::vector<FrameView> pyramidOf(cv::Size frame, const DetectorDesign& design, const ObjectOptions& options) {
  const double sought = options.minSize.value_or(kMinFace);
  double scale = sought < kMinFace ? std::min(kMinFace / sought, kLevelStep) : std::min(kEasyFace / sought, 1.0);
  if (design.size) scale = scaleToFit(frame, *design.size);
  const double largest = std::min({1.0 * options.maxSize.value_or(1e9), 1.0 * frame.width, 1.0 * frame.height});
  std::vector<FrameView> views;
  for (bool last = false; !last; scale /= kLevelStep) {
    const bool first = views.empty();
    last = largest * scale <= 2 * kLargeFace;
    const auto tiles = first && options.tile ? chosenTilesOf(frame, *options.tile) : neededTilesOf(frame, scale);
    for (const cv::Rect& tile : tiles) {
      FrameView& view = views.emplace_back(letterboxed(tile, scale, design));
      if (!first) view.smallest = static_cast<float>(kEasyFace / scale);
      if (!last) view.largest = static_cast<float>(kLargeFace / scale);
    }
  }
  return views;
}

}  // namespace

std::vector<FrameView> viewsOf(cv::Size frame, const DetectorDesign& design, const ObjectOptions& options) {
  if (design.layout == BoxLayout::YuNet) return pyramidOf(frame, design, options);
  std::vector<cv::Rect> parts;
  if (options.tile) parts = chosenTilesOf(frame, *options.tile);
  if (parts.size() != 1) parts.emplace_back(cv::Point(), frame);
  std::vector<FrameView> views(parts.size());
  std::ranges::transform(parts, views.begin(), [&](const cv::Rect& part) {
    return letterboxed(part, scaleToFit(part.size(), design.size.value()), design);
  });
  return views;
}

}  // namespace fragsight
