#pragma once

#include <memory>
#include <vector>

#include "engine/transfer.hpp"
#include "passes/fft/canvas.hpp"
#include "passes/fft/filter_bank.hpp"
#include "passes/limbs/shapes.hpp"

namespace fragsight {

/// The limb finder's GPU half: masks, convolution, ranking and the search for maxima.
class LimbSearch {
 public:
  LimbSearch(engine::Workspace& workspace, const std::vector<LimbShape>& shapes);
  LimbSearch(const LimbSearch&) = delete;
  LimbSearch& operator=(const LimbSearch&) = delete;

  /// Issues the passes, which fill the list with candidates. Does not wait.
  std::shared_ptr<const CanvasPlan> run(const TextureView& frames, std::vector<CanvasImage> images, float threshold,
                                        engine::AppendList& list) {
    return run(frames, isColour(frames.format) ? 3 : 1, std::move(images), threshold, list);
  }
  /// `channels` is 1 or 3.
  std::shared_ptr<const CanvasPlan> run(const TextureView& frames, int channels, std::vector<CanvasImage> images,
                                        float threshold, engine::AppendList& list);

 private:
  struct Ranker {
    Ranker(engine::Workspace& workspace, int channels);
    engine::Pass pixels;
    engine::Kernel blocks;
  };

  const engine::Texture& rank(int round, int channels, const Canvas::Tables& tables);
  void listPeaks(int round, const engine::Texture& ranks, const Canvas::Tables& tables, int minRank,
                 const engine::AppendList& list);

  engine::Workspace* workspace_;
  std::size_t shapeCount_;
  std::vector<engine::Buffer> rounds_;  ///< The block of shaders/limbs/shapes.glsl.
  Canvas canvas_;
  engine::Pass masks_;
  FilterBank bank_;
  Ranker grey_;
  Ranker colour_;
  engine::Pass rowMaxima_;
  engine::Pass peaks_;
  engine::Kernel peakTiles_;
};

}  // namespace fragsight
