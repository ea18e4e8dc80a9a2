#include "passes/pyramid/pyramid.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <opencv2/core.hpp>

#include "passes/common/inputs.hpp"
#include "passes/pyramid/octaves.hpp"

namespace fragsight {
namespace {

constexpr int kWeightBits = 9;
/// The side of the part of the frame that one group of octaves_kernel.glsl takes.
constexpr int kSquare = 32;

/// As tiles.glsl takes it.
std::array<int, 2> stepBits(int frame, int level, int octave) {
  const auto bits = std::bit_cast<std::uint64_t>(octaveStep(frame, level, octave));
  return {static_cast<int>(bits), static_cast<int>(bits >> 32)};
}

engine::Defines squareDefines() {
  constexpr int kThreads = 256;
  constexpr int kRead = kSquare + (1 << (kOctaves - 1));
  constexpr int kReads = divideUp(kRead * kRead, kThreads);
  return engine::Defines()
      .flag("FOLDED", false)
      .set("THREADS", kThreads)
      .set("SQUARE", kSquare)
      .set("READS", kReads)
      .unroll("EACH_READ", kReads)
      .unroll("EACH_HALVING", kOctaves - 1);
}

engine::Defines resampleDefines(const engine::Workspace& workspace, const PyramidStyle& style) {
  return inputDefines(workspace)
      .set("ALIGNMENT_X", style.alignment.width / kPixelsPerTexel)
      .set("ALIGNMENT_Y", style.alignment.height)
      .set("WEIGHT_BITS", kWeightBits);
}

}  // namespace

Pyramid::Pyramid(engine::Workspace& workspace, const PyramidStyle& style)
    : workspace_(&workspace),
      style_(style),
      halve_(workspace, "octaves", "pyramid/octaves.glsl"),
      halveInSquares_(workspace, "octaves", "pyramid/octaves_kernel.glsl", squareDefines()),
      fillIndexMap_(workspace, "pyramid", "pyramid/index_map.glsl"),
      findTaps_(workspace, "pyramid", "pyramid/taps.glsl",
                engine::Defines().set("WEIGHT_BITS", kWeightBits).flag("REFLECTS", style.border == Border::Reflect)),
      resample_(workspace, "pyramid", "pyramid/resample.glsl", resampleDefines(workspace, style).flag("COPIES", false)),
      resampleAndCopy_(workspace, "pyramid", "pyramid/resample.glsl",
                       resampleDefines(workspace, style).flag("COPIES", true)) {}

int Pyramid::octaveFor(cv::Size frame, cv::Size level) const {
  return style_.antialias ? nearestOctave(frame, level) : 0;
}

void Pyramid::plan(cv::Size frame, const std::vector<AtlasPage>& pages) {
  layout_ = layOutOctaves(frame, pages);
  while (pages_.size() < pages.size()) pages_.emplace_back(workspace_->device());
  for (std::size_t i = 0; i < pages.size(); ++i) tabulate(pages[i], pages_[i]);
}

Pyramid::OctaveLayout Pyramid::layOutOctaves(cv::Size frame, const std::vector<AtlasPage>& pages) const {
  OctaveLayout layout;
  layout.frame = frame;
  for (const AtlasPage& page : pages) {
    for (const AtlasTile& tile : page.tiles)
      layout.lastOctave = std::max(layout.lastOctave, octaveFor(frame, tile.level));
  }
  // As pictures one below the other, which suits the texture cache. A frame too large for that goes in without gaps.
  const int limit = workspace_->device().limits().textureSize;
  layout.asPictures = frame.width <= limit && 2 * frame.height <= limit;
  layout.rowBits =
      static_cast<int>(std::bit_width(static_cast<unsigned>(layout.asPictures ? frame.width - 1 : limit / 2)));
  int end = 0;
  for (int octave = kOctaves - 1; octave >= 0; --octave) {
    const cv::Size size = octaveSize(frame, octave);
    layout.starts[octave] = end;
    layout.pitches[octave] = layout.asPictures ? 1 << layout.rowBits : size.width;
    if (octave <= layout.lastOctave) end += layout.pitches[octave] * size.height;
  }
  layout.size = {layout.asPictures ? frame.width : 1 << layout.rowBits, divideUp(end, 1 << layout.rowBits)};
  return layout;
}

void Pyramid::tabulate(const AtlasPage& page, Tables& tables) const {
  tables.size = page.size;
  tables.longestSide = 0;
  tables.expanded = false;
  cv::Mat_<cv::Vec4i> table(static_cast<int>(page.tiles.size()), 4);
  for (int row = 0; const auto& [level, area, tag, origin] : page.tiles) {
    const int octave = octaveFor(layout_.frame, level);
    const cv::Size source = octaveSize(layout_.frame, octave);
    const auto across = stepBits(layout_.frame.width, level.width, octave);
    const auto down = stepBits(layout_.frame.height, level.height, octave);
    table(row, 0) = {origin.x, origin.y, layout_.starts[octave], layout_.pitches[octave]};
    table(row, 1) = {area.width, area.height, source.width, source.height};
    table(row, 2) = {area.x, area.y, level.width, level.height};
    table(row++, 3) = {across[0], across[1], down[0], down[1]};
    tables.longestSide = std::max({tables.longestSide, area.width, area.height});
  }
  tables.tiles.assign(Format::RGBA32I, table);
}

void Pyramid::expand(Tables& tables) {
  const int count = tables.tiles.size().height;
  const cv::Size cells(tables.size.width / style_.alignment.width, tables.size.height / style_.alignment.height);
  fillIndexMap_.run(tables.indexMap.reshape({Format::R16UI, cells}),
                    {{"tiles", tables.tiles}, {"tileCount", count}, {"alignment", style_.alignment}});
  findTaps_.run(tables.taps.reshape({Format::RGBA32UI, {divideUp(tables.longestSide, 4), count}, 2}),
                {{"tiles", tables.tiles}});
  tables.expanded = true;
}

void Pyramid::load(const FrameTexture& frame) {
  const bool colour = isColour(frame.texture.format);
  const bool folded = frame.texture.size != frame.size;
  engine::Texture& octaves =
      workspace_->texture("octaves", {Format::R32UI, layout_.size, style_.colour && colour ? 3 : 1});
  octaves_ = &octaves;
  if (workspace_->usesKernels() && layout_.asPictures && !folded) {
    cv::Vec4i firstRows;
    for (int octave = 0; octave < kOctaves; ++octave) firstRows[octave] = layout_.starts[octave] >> layout_.rowBits;
    halveInSquares_.run(octaves, {divideUp(frame.size.width, kSquare), divideUp(frame.size.height, kSquare)},
                        {{"frame", frame.texture},
                         {"frameSize", frame.size},
                         {"bottomUp", frame.texture.bottomUp},
                         {"isColour", colour},
                         {"lastOctave", layout_.lastOctave},
                         {"firstRows", firstRows}});
    return;
  }
  halve_.variant(folded).run(octaves, {{"frame", frame.texture},
                                       {"frameSize", frame.size},
                                       {"storedWidth", frame.texture.size.width},
                                       {"bottomUp", frame.texture.bottomUp},
                                       {"isColour", colour},
                                       {"rowBits", layout_.rowBits},
                                       {"starts", layout_.starts},
                                       {"pitches", layout_.pitches}});
}

const engine::Texture& Pyramid::render(int page, const engine::BufferRange& copy) {
  Tables& tables = pages_[page];
  if (!tables.expanded) expand(tables);
  const cv::Size texels(tables.size.width / kPixelsPerTexel, tables.size.height);
  engine::Texture& atlas = workspace_->texture("pyramid", {Format::RG32UI, texels, octaves_->view().layers});
  (copy.id == 0 ? resample_ : resampleAndCopy_)
      .run(atlas, {{"octaves", *octaves_},
                   {"Copy", copy},
                   {"rowBits", layout_.rowBits},
                   {"tiles", tables.tiles},
                   {"indexMap", tables.indexMap},
                   {"taps", tables.taps}});
  return atlas;
}

}  // namespace fragsight
