#include "passes/limbs/search.hpp"

#include <algorithm>
#include <array>

#include "engine/arithmetic.hpp"

namespace fragsight {
namespace {

engine::Defines rankDefines(int channels) {
  return engine::Defines().set("RANK_STEPS", kRankSteps).unroll("EACH_CHANNEL", channels);
}

/// Even in a corner, a limb covers at most four of the nine samples.
Canvas::Surround surroundFor(const std::vector<LimbShape>& shapes) {
  float rim = 0;
  for (const LimbShape& shape : shapes) rim = std::max(rim, shape.size.length + shape.size.width);
  return {cvCeil(rim / 4) + 1};
}

/// For one shape.
std::size_t mostPeaks(const CanvasPlan& plan) {
  std::size_t count = 0;
  for (const CanvasImage& image : plan.images()) {
    const cv::Size size = image.reducedSize();
    count += cv::Size(divideUp(size.width, kMaximumRadius + 1), divideUp(size.height, kMaximumRadius + 1)).area();
  }
  return count;
}

/// At least 1, since a flat image has no limbs. A threshold that is a rank but for rounding lets that rank pass.
int leastRankFor(float threshold) { return std::max(1, cvCeil(threshold * kRankSteps - 1e-3)); }

}  // namespace

LimbSearch::LimbSearch(engine::Workspace& workspace, const std::vector<LimbShape>& shapes)
    : workspace_(&workspace),
      shapeCount_(shapes.size()),
      canvas_(workspace, canvasNeedsOf(shapes), surroundFor(shapes)),
      masks_(workspace, "masks", "limbs/masks.glsl"),
      bank_(workspace, static_cast<int>(shapes.size()),
            [this](int round, cv::Size plane, engine::Texture& target) {
              masks_.run(target, {{"Shapes", rounds_[round].whole()}, {"planeSize", plane}});
            }),
      rankGrey_(workspace, "ranks", "limbs/rank.glsl", rankDefines(1)),
      rankColour_(workspace, "ranks", "limbs/rank.glsl", rankDefines(3)),
      rowMaxima_(workspace, "row_maxima", "limbs/row_maxima.glsl", engine::Defines().set("RADIUS", kMaximumRadius)),
      peaks_(workspace, "peaks", "limbs/peaks.glsl", engine::Defines().set("RADIUS", kMaximumRadius)) {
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

std::shared_ptr<const CanvasPlan> LimbSearch::run(const TextureView& frames, std::vector<CanvasImage> images,
                                                  float threshold, engine::AppendList& list) {
  std::shared_ptr<const CanvasPlan> plan = canvas_.prepare(std::move(images));
  const bool colour = isColour(frames.format);
  list.open(mostPeaks(*plan) * shapeCount_);
  for (int sheet = 0; sheet < std::ssize(plan->sheets()); ++sheet) {
    const Canvas::Tables& tables = canvas_.tables(sheet);
    bank_.load(canvas_.paint(frames, colour ? 3 : 1, sheet));
    for (int round = 0; round < bank_.rounds(); ++round)
      listPeaks(round, rank(round, colour, tables), tables, leastRankFor(threshold), list);
  }
  list.close();
  return plan;
}

const engine::Texture& LimbSearch::rank(int round, bool colour, const Canvas::Tables& tables) {
  const engine::Texture& responses = bank_.respond(round, colour ? 3 : 1);
  // The first round's depth for all, since another would mean a new texture in every frame.
  engine::Texture& ranks = workspace_->texture("ranks", {Format::RG32UI, bank_.plane(), bank_.planesIn(0)});
  (colour ? rankColour_ : rankGrey_)
      .run(ranks, {{"responses", responses},
                   {"planes", bank_.planesIn(round)},
                   {"owners", tables.owners},
                   {"patches", tables.patches},
                   {"Shapes", rounds_[round].whole()}});
  return ranks;
}

void LimbSearch::listPeaks(int round, const engine::Texture& ranks, const Canvas::Tables& tables, int leastRank,
                           const engine::AppendList& list) {
  engine::Texture& rowMaxima = workspace_->texture("row_maxima", {Format::RG32UI, ranks.size(), ranks.view().layers});
  rowMaxima_.run(rowMaxima, {{"ranks", ranks}});
  peaks_.run(workspace_->texture("peaks", {Format::R8, ranks.size()}), {{"ranks", ranks},
                                                                        {"rowMaxima", rowMaxima},
                                                                        {"owners", tables.owners},
                                                                        {"patches", tables.patches},
                                                                        {"Shapes", rounds_[round].whole()},
                                                                        {"leastRank", leastRank},
                                                                        {"firstShape", round * kKernelsPerRound},
                                                                        {"ListCounter", list.counter()},
                                                                        {"ListEntries", list.entries()}});
}

}  // namespace fragsight
