#pragma once

#include "engine/transfer.hpp"
#include "passes/correlation/features.hpp"
#include "passes/correlation/model_table.hpp"
#include "passes/fft/fft.hpp"

namespace fragsight::correlation {

/// A view is searched this many cells each way from its middle. Any further, the filter would wrap around.
constexpr int kSearchedCells = 15;

/// A place where an object may be.
struct Peak {
  cv::Point2f place;
  float response = 0;  ///< This is the filter's. It is taught to give 1.
  float contrast = 0;  ///< This says how much more like the object the colours are there than around, from -0.5 to 1.

  /// The blend of the two, as in Staple.
  [[nodiscard]] float score() const;
};

/// Finds where objects are. Each has a correlation filter for near views, another for wide ones, and a histogram each
/// of its own colours and of those around it.
class PositionFilters {
 public:
  explicit PositionFilters(engine::Workspace& workspace);

  /// Forgets what a slot knew, and learns the object that the view shows.
  void begin(const TextureView& frame, const View& view);
  /// Each filter takes one step towards its view. Requires at most `kMaxViews`, with the near ones first.
  void learn(const TextureView& frame, std::span<const View> views);
  /// Returns each view's peaks. There may be any number of views.
  std::vector<std::vector<Peak>> search(const TextureView& frame, std::span<const View> views);
  /// Returns the mean colours of the cells of the first view that was searched or learnt from last.
  cv::Mat readCells();

 private:
  void transform(const TextureView& frame, const ViewList& views);
  void stepFilters(const ViewList& views);
  void learnColours(std::span<const View> views, float learningRate);
  void findPeaks(const ViewList& views);
  engine::Texture& planes(std::string_view name, int count, const ViewList& views);

  engine::Workspace* workspace_;
  CellFeatures features_;
  Fft fft_;
  ModelTable filters_;
  ModelTable histograms_;
  engine::Buffer counters_;
  engine::Pass multiply_;
  engine::Pass sumColourRows_;
  engine::Pass score_;
  engine::Pass pickPeaks_;
  engine::Pass findResiduals_;
  engine::Pass findChanges_;
  engine::Pass confine_;
  engine::Pass countColours_;
  engine::Readback readback_;
};

}  // namespace fragsight::correlation
