#include "passes/hog/classifier.hpp"

#include <algorithm>

#include "engine/arithmetic.hpp"
#include "passes/common/inputs.hpp"
#include "passes/hog/layout.hpp"

namespace fragsight {
namespace {

/// The size of the fewest equal parts, none larger than `most`.
int evenPart(int whole, int most) { return divideUp(whole, divideUp(whole, most)); }

cv::Size chunkSizeFor(cv::Size grid, int depth) {
  constexpr int kMaxRows = 16;
  // Twice as many outgrow the instruction cache, and take a third longer on an H100 at 1080p.
  constexpr int kMaxWeights = 4096;
  const int positions = kMaxWeights / depth;
  const int rows = evenPart(grid.height, std::min(kMaxRows, positions));
  return {evenPart(grid.width, positions / rows), rows};
}

engine::Pass scoresPass(engine::Workspace& workspace, bool firstChunk, int rows) {
  return {workspace, "scores", "hog/scores.glsl",
          inputDefines(workspace).flag("FIRST_CHUNK", firstChunk).unroll("EACH_ROW", rows)};
}

}  // namespace

HogClassifier::HogClassifier(engine::Workspace& workspace, const HogGeometry& geometry)
    : workspace_(&workspace),
      grid_(geometry.grid()),
      depth_(geometry.depth()),
      chunkSize_(chunkSizeFor(grid_, depth_)) {
  if (!workspace.usesKernels() || !RowSumsKernel::suits(grid_, depth_)) return;
  kernel_.emplace(workspace, grid_, depth_);
  chunkSize_ = grid_;
  chunks_.push_back({{{}, grid_}, std::nullopt, scoresPass(workspace, true, grid_.height)});
}

void HogClassifier::setWeights(std::span<const float> weights, float bias) {
  bias_ = bias;
  if (kernel_) {
    kernel_->setWeights(weights);
    return;
  }
  chunks_.clear();
  const int paddedRows = roundUp(chunkSize_.height, 4);
  for (int top = 0; top < grid_.height; top += chunkSize_.height) {
    for (int left = 0; left < grid_.width; left += chunkSize_.width) {
      const cv::Rect part = cv::Rect({left, top}, chunkSize_) & cv::Rect({}, grid_);
      // By column, then feature, then row.
      cv::Mat_<float> ordered(part.width * depth_, paddedRows, 0.0F);
      for (int row = 0; row < part.height; ++row) {
        const int start = ((top + row) * grid_.width + left) * depth_;
        for (int i = 0; i < ordered.rows; ++i) ordered(i, row) = weights[start + i] / kFeatureScale;
      }
      const auto rowSums = inputDefines(*workspace_)
                               .vectors("WEIGHTS", std::span(ordered[0], ordered.total()))
                               .set("DEPTH", depth_)
                               .unroll("EACH_FEATURE", depth_)
                               .unroll("EACH_COLUMN", part.width);
      chunks_.push_back({part, engine::Pass(*workspace_, "row_sums", "hog/row_sums.glsl", rowSums),
                         scoresPass(*workspace_, chunks_.empty(), part.height)});
    }
  }
}

const engine::Texture& HogClassifier::run(const engine::Texture& features) {
  const cv::Size windows = features.size() - grid_ + cv::Size(1, 1);
  engine::Texture& sums = workspace_->texture(
      "row_sums", {Format::RGBA32F, {windows.width, features.size().height}, divideUp(chunkSize_.height, 4)});
  engine::Texture& scores = workspace_->texture("scores", {Format::R32F, windows});

  for (Chunk& chunk : chunks_) {
    if (kernel_) kernel_->run(sums, features);
    if (chunk.rowSums) chunk.rowSums->run(sums, {{"features", features}, {"firstColumn", chunk.part.x}});
    if (&chunk == &chunks_.front()) {
      chunk.scores.run(scores, {{"rowSums", sums}, {"firstRow", chunk.part.y}, {"bias", bias_}});
      continue;
    }
    const engine::PingPong totals(scores, workspace_->texture("partial_scores", {Format::R32F, windows}));
    chunk.scores.run(totals.back(), {{"rowSums", sums}, {"firstRow", chunk.part.y}, {"earlier", totals.front()}});
    totals.swap();
  }
  return scores;
}

}  // namespace fragsight
