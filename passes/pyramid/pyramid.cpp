#include "passes/pyramid/pyramid.hpp"

#include <algorithm>
#include <bit>
#include <opencv2/core.hpp>

#include "engine/arithmetic.hpp"

namespace fragsight {
namespace {

constexpr int kOctaves = 4;
constexpr int kWeightOne = 256;
constexpr int kWeightBits = 9;

cv::Size octaveSize(cv::Size frame, int octave) {
  return {divideUp(frame.width, 1 << octave), divideUp(frame.height, 1 << octave)};
}

/// A level's pixel lies between the source's pixels `first` and `first + 1`, `weight` 256ths of the way.
struct Tap {
  int first;
  int weight;
};

class Axis {
 public:
  Axis(int frame, int level, int octave, Border border)
      : level_(level),
        border_(border == Border::Reflect ? cv::BORDER_REFLECT_101 : cv::BORDER_REPLICATE),
        // The reciprocal of the inverse, not the ratio: OpenCV rounds that way, and it decides ties.
        step_(1 / (static_cast<double>(level) / frame) / (1 << octave)),
        last_(divideUp(frame, 1 << octave) - 1) {}

  [[nodiscard]] Tap tap(int pixel) const {
    if (pixel < 0 || pixel >= level_) pixel = cv::borderInterpolate(pixel, level_, border_);
    const double position = std::clamp(step_ * (pixel + 0.5) - 0.5, 0.0, last_);
    const int first = static_cast<int>(position);
    return {first, cvRound((position - first) * kWeightOne)};
  }

 private:
  int level_;
  int border_;
  double step_;
  double last_;
};

engine::Defines resampleDefines(const PyramidStyle& style) {
  return engine::Defines()
      .set("GRAIN_X", style.grain.width / kPixelsPerTexel)
      .set("GRAIN_Y", style.grain.height)
      .set("WEIGHT_BITS", kWeightBits);
}

}  // namespace

Pyramid::Pyramid(engine::Workspace& workspace, const PyramidStyle& style)
    : workspace_(&workspace),
      style_(style),
      halve_(workspace, "octaves", "pyramid/octaves.glsl"),
      resample_(workspace, "pyramid", "pyramid/resample.glsl", resampleDefines(style).flag("COPIES", false)),
      resampleAndCopy_(workspace, "pyramid", "pyramid/resample.glsl", resampleDefines(style).flag("COPIES", true)) {}

int Pyramid::octaveFor(cv::Size frame, cv::Size level) const {
  if (!style_.antialias) return 0;
  int octave = 0;
  while (octave + 1 < kOctaves && level.width << (octave + 1) <= frame.width &&
         level.height << (octave + 1) <= frame.height) {
    ++octave;
  }
  return octave;
}

bool Pyramid::recall(cv::Size frame) {
  const auto found = std::ranges::find(layouts_, frame, &Layout::frame);
  if (found == layouts_.end()) return false;
  layouts_.splice(layouts_.begin(), layouts_, found);
  return true;
}

Pyramid::Layout Pyramid::takeSpareLayout() {
  constexpr std::size_t kMostSheetsKept = 16;  // A sheet's tables take up to 2 MB.
  std::size_t kept = 0;
  for (const Layout& layout : layouts_) kept += std::max<std::size_t>(layout.sheets.size(), 1);
  Layout spare;
  for (; kept >= kMostSheetsKept; layouts_.pop_back()) {
    spare = std::move(layouts_.back());
    kept -= std::max<std::size_t>(spare.sheets.size(), 1);
  }
  return spare;
}

void Pyramid::plan(cv::Size frame, const std::vector<Sheet>& sheets) {
  Layout layout = takeSpareLayout();
  layout.frame = frame;
  int lastOctave = 0;
  for (const Sheet& sheet : sheets) {
    for (const Patch& patch : sheet.patches) lastOctave = std::max(lastOctave, octaveFor(frame, patch.level));
  }
  layOutOctaves(lastOctave, layout);

  while (layout.sheets.size() > sheets.size()) layout.sheets.pop_back();
  while (layout.sheets.size() < sheets.size()) layout.sheets.emplace_back(workspace_->device());
  for (std::size_t i = 0; i < sheets.size(); ++i) tabulate(sheets[i], layout, layout.sheets[i]);
  layouts_.push_front(std::move(layout));
}

void Pyramid::layOutOctaves(int lastOctave, Layout& layout) const {
  // As pictures one below the other, which suits the texture cache. A frame too large for that goes in without gaps.
  const int limit = workspace_->device().limits().textureSize;
  const bool asPictures = layout.frame.width <= limit && 2 * layout.frame.height <= limit;
  layout.rowBits =
      static_cast<int>(std::bit_width(static_cast<unsigned>(asPictures ? layout.frame.width - 1 : limit / 2)));
  int end = 0;
  for (int octave = kOctaves - 1; octave >= 0; --octave) {
    const cv::Size size = octaveSize(layout.frame, octave);
    layout.starts[octave] = end;
    layout.pitches[octave] = asPictures ? 1 << layout.rowBits : size.width;
    if (octave <= lastOctave) end += layout.pitches[octave] * size.height;
  }
  layout.octavesSize = {asPictures ? layout.frame.width : 1 << layout.rowBits, divideUp(end, 1 << layout.rowBits)};
}

void Pyramid::tabulate(const Sheet& sheet, const Layout& layout, Tables& tables) const {
  const auto inGrains = [this](cv::Point p) { return cv::Point(p.x / style_.grain.width, p.y / style_.grain.height); };
  const int count = static_cast<int>(sheet.patches.size());
  cv::Rect largest;
  for (const Patch& patch : sheet.patches) largest |= cv::Rect({}, patch.area.size());

  cv::Mat_<ushort> owners(cv::Size(inGrains(sheet.size)), 0);
  cv::Mat_<cv::Vec2i> origins(1, count);
  cv::Mat_<int> columns(count, largest.width, 0);
  cv::Mat_<cv::Vec2i> rows(count, largest.height, cv::Vec2i());
  for (int index = 0; index < count; ++index) {
    const auto& [level, area, tag, origin] = sheet.patches[index];
    owners(cv::Rect(inGrains(origin), cv::Size(inGrains(area.size())))) = static_cast<ushort>(index + 1);
    origins(index) = {origin.x / kPixelsPerTexel, origin.y};

    const int octave = octaveFor(layout.frame, level);
    const Axis across{layout.frame.width, level.width, octave, style_.border};
    for (int x = 0; x < area.width; ++x) {
      const Tap tap = across.tap(area.x + x);
      columns(index, x) = tap.first << kWeightBits | tap.weight;
    }
    const Axis down{layout.frame.height, level.height, octave, style_.border};
    for (int y = 0; y < area.height; ++y) {
      const Tap tap = down.tap(area.y + y);
      rows(index, y) = {layout.starts[octave] + tap.first * layout.pitches[octave], tap.weight};
    }
  }
  tables.size = {sheet.size.width / kPixelsPerTexel, sheet.size.height};
  tables.owners.assign(Format::R16UI, owners);
  tables.origins.assign(Format::RG32UI, origins);
  tables.columnTaps.assign(Format::RGBA32UI, cv::Mat(columns).reshape(4));
  tables.rowTaps.assign(Format::RG32UI, rows);
}

void Pyramid::load(const Frame& frame) {
  const int channels = style_.colour && isColour(frame.texture.format) ? 3 : 1;
  engine::Texture& octaves = workspace_->texture("octaves", {Format::R32UI, layout().octavesSize, channels});
  engine::Pass& halve = halve_.variant(frame.texture.size != frame.size);
  halve.run(octaves, {{"frame", frame.texture},
                      {"frameSize", frame.size},
                      {"storedWidth", frame.texture.size.width},
                      {"bottomUp", frame.texture.bottomUp},
                      {"isColour", isColour(frame.texture.format)},
                      {"rowBits", layout().rowBits},
                      {"starts", layout().starts},
                      {"pitches", layout().pitches}});
  octaves_ = &octaves;
}

const engine::Texture& Pyramid::render(int sheet, const engine::BufferRange& copy) {
  const Tables& tables = layout().sheets[sheet];
  engine::Texture& atlas = workspace_->texture("pyramid", {Format::RG32UI, tables.size, octaves_->view().layers});
  (copy.id == 0 ? resample_ : resampleAndCopy_)
      .run(atlas, {{"octaves", *octaves_},
                   {"Copy", copy},
                   {"rowBits", layout().rowBits},
                   {"owners", tables.owners},
                   {"origins", tables.origins},
                   {"columnTaps", tables.columnTaps},
                   {"rowTaps", tables.rowTaps}});
  return atlas;
}

}  // namespace fragsight
