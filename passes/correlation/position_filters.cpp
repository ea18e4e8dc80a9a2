#include "passes/correlation/position_filters.hpp"

#include <algorithm>

namespace fragsight::correlation {
namespace {

// These two are Staple's.
constexpr float kColourShare = 0.3F;
constexpr float kColourLearningRate = 0.04F;

constexpr int kFirstSteps = 4;
/// Each block of scores gives at most one peak.
constexpr int kBlock = 5;
constexpr int kBlocks = 2 * kSearchedCells / kBlock;
const cv::Size kBins(256, 16);

engine::Defines positionDefines() {
  return viewDefines().set("COLOUR_SHARE", kColourShare).set("BLOCK", kBlock).set("BLOCKS", kBlocks);
}

std::vector<Peak> peaksOf(const View& view, const cv::Mat_<cv::Vec4f>& blocks) {
  const cv::Matx22f cell = view.placement.axes * ((view.wide ? 2.F : 1.F) / kObjectCells);
  std::vector<Peak> peaks;
  for (const cv::Vec4f& block : blocks) {
    if (block[3] > -1)
      peaks.push_back({view.placement.centre + cell * cv::Point2f(block[0], block[1]), block[2], block[3]});
  }
  return peaks;
}

}  // namespace

float Peak::score() const { return std::lerp(response, contrast, kColourShare); }

PositionFilters::PositionFilters(engine::Workspace& workspace)
    : workspace_(&workspace),
      features_(workspace, {"window_", "correlation/windows.glsl", kGrid, {1, 1}}, viewDefines()),
      fft_(workspace),
      filters_(workspace, "filters", {Format::RGBA32F, {8 * kGrid, kGrid}}, "correlation/learn_filters.glsl",
               viewDefines()),
      histograms_(workspace, "histograms", {Format::RG32F, kBins}, "correlation/learn_colours.glsl", viewDefines()),
      multiply_(workspace, "products", "correlation/products.glsl", viewDefines()),
      sumColourRows_(workspace, "colour_rows", "correlation/colour_rows.glsl", viewDefines()),
      score_(workspace, "scores", "correlation/scores.glsl", positionDefines()),
      pickPeaks_(workspace, "score_peaks", "correlation/peaks.glsl", positionDefines()),
      findResiduals_(workspace, "residuals", "correlation/residuals.glsl", viewDefines()),
      findChanges_(workspace, "changes", "correlation/changes.glsl", viewDefines()),
      confine_(workspace, "confine", "correlation/confine.glsl", viewDefines()),
      countColours_(workspace, "colour_weights", "correlation/count_colours.glsl", viewDefines()),
      readback_(workspace.device()) {
  fft_.plan({kGrid, kGrid});
}

engine::Texture& PositionFilters::planes(std::string_view name, int count, const ViewList& views) {
  return workspace_->texture(name, {Format::RGBA32F, cv::Size(count, views.size()) * kGrid});
}

void PositionFilters::transform(const TextureView& frame, const ViewList& views) {
  fft_.forward(features_.compute(frame, views, {{"histograms", histograms_.models()}}), planes("spectra", 4, views));
}

void PositionFilters::begin(const TextureView& frame, const View& view) {
  filters_.clear(view.slot);
  histograms_.clear(view.slot);
  const std::array both{view, View{view.placement, view.slot, true}};
  const ViewList views(both);
  transform(frame, views);
  for (int step = 0; step < kFirstSteps; ++step) stepFilters(views);
  learnColours({&view, 1}, 1);
}

void PositionFilters::learn(const TextureView& frame, std::span<const View> views) {
  const ViewList list(views);
  transform(frame, list);
  stepFilters(list);
  learnColours(views.first(std::ranges::count(views, false, &View::wide)), kColourLearningRate);
}

void PositionFilters::stepFilters(const ViewList& views) {
  const engine::Texture& spectra = workspace_->texture("spectra");
  engine::Texture& residuals = planes("residuals", 1, views);
  findResiduals_.run(residuals, views.with({{"spectra", spectra}, {"filters", filters_.models()}}));
  engine::Texture& changes = planes("change_spectra", 4, views);
  findChanges_.run(changes, views.with({{"spectra", spectra}, {"residuals", residuals}}));
  engine::Texture& free = planes("free_changes", 4, views);
  fft_.inverse(changes, free);
  engine::Texture& confined = planes("changes", 4, views);
  confine_.run(confined, views.with({{"changes", free}}));
  fft_.forward(confined, changes);
  filters_.update(views.with({{"changes", changes}}));
}

void PositionFilters::learnColours(std::span<const View> views, float learningRate) {
  const ViewList list(views);
  const std::size_t bytes = 2 * sizeof(std::uint32_t) * kBins.area() * views.size();
  if (counters_.size() < bytes) {
    counters_ = engine::Buffer(workspace_->device(), engine::Buffer::Kind::Device, bytes);
    counters_.zero();
  }
  engine::Texture& weights =
      workspace_->texture("colour_weights", {Format::RG8, cv::Size(1, list.size()) * (kGrid * kCell / 2)});
  countColours_.run(weights, list.with({{"pixels", features_.pixels()}, {"Counters", counters_.whole()}}));
  histograms_.update(list.with({{"Counters", counters_.whole()}, {"learningRate", learningRate}}));
}

void PositionFilters::findPeaks(const ViewList& views) {
  engine::Texture& products = planes("products", 1, views);
  multiply_.run(products, views.with({{"spectra", workspace_->texture("spectra")}, {"filters", filters_.models()}}));
  engine::Texture& responses = planes("responses", 1, views);
  fft_.inverse(products, responses);
  engine::Texture& colourRows = planes("colour_rows", 1, views);
  sumColourRows_.run(colourRows, views.with({{"cells", features_.cells()}}));
  engine::Texture& scores = planes("scores", 1, views);
  score_.run(scores, views.with({{"responses", responses}, {"colourRows", colourRows}}));
  engine::Texture& peaks = workspace_->texture("score_peaks", {Format::RGBA32F, cv::Size(1, views.size()) * kBlocks});
  pickPeaks_.run(peaks, {{"scores", scores}});
  readback_.start(peaks.view());
}

std::vector<std::vector<Peak>> PositionFilters::search(const TextureView& frame, std::span<const View> views) {
  std::vector<std::vector<Peak>> peaks;
  peaks.reserve(views.size());
  while (peaks.size() < views.size()) {
    const auto some = views.subspan(peaks.size(), std::min<std::size_t>(views.size() - peaks.size(), kMaxViews));
    const ViewList list(some);
    transform(frame, list);
    findPeaks(list);
    const cv::Mat blocks = readback_.finish();
    for (int i = 0; i < list.size(); ++i)
      peaks.push_back(peaksOf(some[i], blocks.rowRange(i * kBlocks, (i + 1) * kBlocks)));
  }
  return peaks;
}

cv::Mat PositionFilters::readCells() {
  constexpr int kColourLayer = 3;
  readback_.start(features_.cells().view(), {0, 0, kGrid, kGrid});
  return readback_.finish().rowRange(kColourLayer * kGrid, (kColourLayer + 1) * kGrid);
}

}  // namespace fragsight::correlation
