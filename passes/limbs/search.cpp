#include "passes/limbs/search.hpp"

#include <algorithm>
#include <array>

#include "engine/arithmetic.hpp"
#include "passes/common/inputs.hpp"

namespace fragsight {
namespace {

engine::Defines rankDefines(int channels) {
  return engine::Defines().set("RANK_STEPS", kRankSteps).unroll("EACH_CHANNEL", channels);
}

const cv::Size kRankBlock(3, 3);
const cv::Size kRankGroup(8, 8);

engine::Defines rankBlockDefines(int channels) {
  engine::Defines defines = rankDefines(channels);
  defines.set("BLOCK_WIDTH", kRankBlock.width).set("BLOCK_HEIGHT", kRankBlock.height);
  defines.set("GROUP_WIDTH", kRankGroup.width).set("GROUP_HEIGHT", kRankGroup.height);
  defines.unroll("EACH_COLUMN", kRankBlock.width).unroll("EACH_COLUMN_PAIR", divideUp(kRankBlock.width, 2));
  return defines.unroll("EACH_ROW", kRankBlock.height).unroll("EACH_ROW_PAIR", divideUp(kRankBlock.height, 2));
}

/// With the neighbours on both sides, a tile's columns fill two warps.
const cv::Size kPeakTile(64 - 2 * kMaximumRadius, 2 * kMaximumRadius);

constexpr int kCentringSamples = 5;

engine::Defines maximumDefines(const engine::Workspace& workspace) {
  return inputDefines(workspace).set("RADIUS", kMaximumRadius);
}

/// Software runs a peak's centring for every pixel, but leaves a loop at once where there is no peak.
engine::Defines peakDefines(const engine::Workspace& workspace) {
  return maximumDefines(workspace).unroll("EACH_NEIGHBOUR", kMaximumRadius).loop("EACH_SAMPLE", kCentringSamples);
}

engine::Defines peakTileDefines(const engine::Workspace& workspace) {
  engine::Defines defines = maximumDefines(workspace);
  defines.set("TILE_WIDTH", kPeakTile.width).unroll("EACH_SAMPLE", kCentringSamples);
  defines.unroll("EACH_INPUT", 2 * kPeakTile.height).unroll("EACH_OF_RUN", kPeakTile.height);
  return defines.unroll("EACH_STEP", kPeakTile.height - 1);
}

/// Even in a corner, a limb covers at most four of the nine samples.
Canvas::Surround surroundFor(const std::vector<LimbShape>& shapes) {
  float rim = 0;
  for (const LimbShape& shape : shapes) rim = std::max(rim, shape.size.length + shape.size.width);
  return {cvCeil(rim / 4) + 1};
}

/// For one shape.
std::size_t maxPeaks(const CanvasPlan& plan) {
  std::size_t count = 0;
  for (const CanvasImage& image : plan.images()) {
    const cv::Size size = image.reducedSize();
    count += cv::Size(divideUp(size.width, kMaximumRadius + 1), divideUp(size.height, kMaximumRadius + 1)).area();
  }
  return count;
}

/// At least 1, since a flat image has no limbs. A threshold that is a rank but for rounding lets that rank pass.
int minRankFor(float threshold) { return std::max(1, cvCeil(threshold * kRankSteps - 1e-3)); }

}  // namespace

LimbSearch::Ranker::Ranker(engine::Workspace& workspace, int channels)
    : pixels(workspace, "ranks", "limbs/rank.glsl", rankDefines(channels)),
      blocks(workspace, "ranks", "limbs/rank_blocks.glsl", rankBlockDefines(channels)) {}

LimbSearch::LimbSearch(engine::Workspace& workspace, const std::vector<LimbShape>& shapes)
    : workspace_(&workspace),
      shapeCount_(shapes.size()),
      canvas_(workspace, canvasNeedsOf(shapes), surroundFor(shapes)),
      masks_(workspace, "masks", "limbs/masks.glsl"),
      bank_(workspace, static_cast<int>(shapes.size()),
            [this](int round, cv::Size plane, engine::Texture& target) {
              masks_.run(target, {{"Shapes", rounds_[round].whole()}, {"planeSize", plane}});
            }),
      grey_(workspace, 1),
      colour_(workspace, 3),
      rowMaxima_(workspace, "row_maxima", "limbs/row_maxima.glsl", maximumDefines(workspace)),
      peaks_(workspace, "peaks", "limbs/peaks.glsl", peakDefines(workspace)),
      peakTiles_(workspace, "peaks", "limbs/peak_tiles.glsl", peakTileDefines(workspace)) {
  for (int round = 0; round < bank_.rounds(); ++round) {
    std::array<cv::Vec4f, kKernelsPerRound> block{};
    for (int i = 0; i < bank_.kernelsIn(round); ++i) {
      const auto& [size, angle, along] = shapes[round * kKernelsPerRound + i];
      block[i] = {along.x, along.y, size.length, size.width};
    }
    rounds_.emplace_back(workspace.device(), engine::Buffer::Kind::Device, sizeof(block))
        .write(std::as_bytes(std::span(block)));
  }
}

std::shared_ptr<const CanvasPlan> LimbSearch::run(const TextureView& frames, int channels,
                                                  std::vector<CanvasImage> images, float threshold,
                                                  engine::AppendList& list) {
  std::shared_ptr<const CanvasPlan> plan = canvas_.prepare(std::move(images));
  list.open(maxPeaks(*plan) * shapeCount_);
  for (int page = 0; page < std::ssize(plan->pages()); ++page) {
    const Canvas::Tables& tables = canvas_.tables(page);
    bank_.load(canvas_.paint(frames, channels, page));
    for (int round = 0; round < bank_.rounds(); ++round)
      listPeaks(round, rank(round, channels, tables), tables, minRankFor(threshold), list);
  }
  list.close();
  return plan;
}

const engine::Texture& LimbSearch::rank(int round, int channels, const Canvas::Tables& tables) {
  const engine::Texture& responses = bank_.respond(round, channels);
  // The first round's depth for all, since another would mean a new texture in every frame.
  engine::Texture& ranks = workspace_->texture("ranks", {Format::RG32UI, bank_.plane(), bank_.planesIn(0)});
  const engine::Arguments arguments{{"responses", responses},
                                    {"planes", bank_.planesIn(round)},
                                    {"indexMap", tables.indexMap},
                                    {"tiles", tables.tiles},
                                    {"Shapes", rounds_[round].whole()}};
  Ranker& ranker = channels == 1 ? grey_ : colour_;
  if (workspace_->usesKernels()) {
    const cv::Size groups(divideUp(ranks.size().width, kRankBlock.width * kRankGroup.width) * ranks.view().layers,
                          divideUp(ranks.size().height, kRankBlock.height * kRankGroup.height));
    ranker.blocks.run(ranks, groups, arguments);
  } else {
    ranker.pixels.run(ranks, arguments);
  }
  return ranks;
}

void LimbSearch::listPeaks(int round, const engine::Texture& ranks, const Canvas::Tables& tables, int minRank,
                           const engine::AppendList& list) {
  engine::Texture* rowMaxima = nullptr;
  if (!workspace_->usesKernels()) {
    rowMaxima = &workspace_->texture("row_maxima", {Format::RG32UI, ranks.size(), ranks.view().layers});
    rowMaxima_.run(*rowMaxima, {{"ranks", ranks}});
  }
  engine::Texture& peaks = workspace_->texture("peaks", {Format::R8, ranks.size()});
  const auto runWith = [&](const auto& run, const auto&... more) {
    run({{"ranks", ranks},
         {"indexMap", tables.indexMap},
         {"tiles", tables.tiles},
         {"Shapes", rounds_[round].whole()},
         {"minRank", minRank},
         {"firstShape", round * kKernelsPerRound},
         {"ListCounter", list.counter()},
         {"ListEntries", list.entries()},
         more...});
  };
  if (rowMaxima != nullptr) {
    runWith([&](engine::Arguments all) { peaks_.run(peaks, all); }, engine::Argument{"rowMaxima", *rowMaxima});
  } else {
    const cv::Size tiles(divideUp(ranks.size().width, kPeakTile.width), ranks.size().height / kPeakTile.height);
    runWith([&](engine::Arguments all) { peakTiles_.run(peaks, tiles, all); });
  }
}

}  // namespace fragsight
