#include "passes/hog/scanner.hpp"

#include <algorithm>
#include <bit>

namespace fragsight {
namespace {

PyramidStyle styleFor(const HogGeometry& geometry) {
  return {HogLayout(geometry).alignment, geometry.border, geometry.antialias, geometry.colour};
}

/// `texels` is the texture "features", its layers one below the other.
void unpackWindow(const cv::Mat& texels, int layerRows, cv::Point position, const HogGeometry& geometry,
                  float* vector) {
  const cv::Size grid = geometry.grid();
  const int depth = geometry.depth();
  for (int y = position.y; y < position.y + grid.height; ++y) {
    for (int x = position.x; x < position.x + grid.width; ++x) {
      for (int i = 0; i < depth; ++i) {
        const auto* texel = texels.ptr<std::uint16_t>(i / kFeaturesPerTexel * layerRows + y, x);
        *vector++ = static_cast<float>(texel[i % kFeaturesPerTexel]) / kFeatureScale;
      }
    }
  }
}

}  // namespace

HogScanner::HogScanner(engine::Workspace& workspace, const HogModel& model, const ScanRange& range, bool localMaxima)
    : geometry_(model.geometry),
      range_(range),
      localMaxima_(localMaxima),
      pyramid_(workspace, styleFor(geometry_)),
      features_(workspace, geometry_),
      classifier_(workspace, geometry_),
      peaks_(workspace, geometry_, localMaxima),
      readback_(workspace.device()) {
  setWeights(model.weights, model.bias);
}

const std::shared_ptr<const ScanPlan>& HogScanner::prepare(cv::Size frame) {
  if (plan_ && plan_->frame() == frame) return plan_;
  plan_.reset();  // Should the rest throw, the tables match no size.
  auto plan = std::make_shared<const ScanPlan>(frame, geometry_, range_);
  pyramid_.plan(frame, plan->pages());
  peaks_.plan(*plan);
  plan_ = std::move(plan);
  return plan_;
}

const engine::Texture& HogScanner::computeFeatures(int page) {
  if (page != pageAtHand_) featuresAtHand_ = &features_.run(pyramid_.render(page));
  pageAtHand_ = page;
  return *featuresAtHand_;
}

void HogScanner::scan(const FrameTexture& frame, float threshold, engine::AppendList& list) {
  const ScanPlan& plan = *prepare(frame.size);
  pageAtHand_ = -1;
  list.open(localMaxima_ ? plan.maxPeaks() : plan.windowCount());
  if (!plan.pages().empty()) pyramid_.load(frame);
  for (int page = 0; page < std::ssize(plan.pages()); ++page) {
    const engine::Texture& scores = classifier_.run(computeFeatures(page));
    peaks_.run(page, scores, pyramid_.indexMap(page), threshold, list);
  }
  list.close();
}

cv::Mat_<float> HogScanner::describe(std::span<const std::uint32_t> windows) {
  cv::Mat_<float> vectors(static_cast<int>(windows.size()), geometry_.grid().area() * geometry_.depth());
  // Backwards, since the last page is still at hand.
  for (int page = static_cast<int>(plan_->pages().size()) - 1; page >= 0; --page) {
    cv::Mat texels;
    for (int row = 0; row < vectors.rows; ++row) {
      const auto [level, window] = plan_->locate(windows[row]);
      for (const AtlasTile& tile : plan_->pages()[page].tiles) {
        const ScanPlan::TileWindows& inTile = plan_->windowsOf(tile);
        if (inTile.level != level || !inTile.reported.contains(window)) continue;
        const engine::Texture& features = computeFeatures(page);
        if (texels.empty()) {
          readback_.start(features.view());
          texels = readback_.finish();
        }
        unpackWindow(texels, features.size().height, window + plan_->positionOffset(tile), geometry_, vectors[row]);
      }
    }
  }
  return vectors;
}

std::vector<ScoredWindow> readRanked(engine::AppendList& list) {
  const auto entries = list.read();
  std::vector<ScoredWindow> ranked;
  ranked.reserve(entries.size());
  for (const auto& [key, payload] : entries) ranked.push_back({key, std::bit_cast<float>(payload)});
  std::ranges::sort(ranked, {}, [](const ScoredWindow& scored) { return std::pair(-scored.score, scored.window); });
  return ranked;
}

}  // namespace fragsight
