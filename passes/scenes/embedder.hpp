#pragma once

#include "passes/nn/batcher.hpp"
#include "passes/scenes/word_vectors.hpp"

namespace fragsight {

/// Turns pictures into a network's embeddings. Every call requires a scope.
class SceneEmbedder {
 public:
  static constexpr int kDepth = 64;

  SceneEmbedder(engine::Workspace& workspace, const SceneEmbedding& embedding);

  void submit(const Frame& frame);
  /// These two are for the oldest picture, of which there must be one. The vector has a norm of 1, or is empty.
  [[nodiscard]] bool ready() { return batcher_.ready(*jobs_.front()); }
  WordVector collect();
  /// They are those of the picture that was collected last.
  [[nodiscard]] const std::vector<PassTime>& times() const { return times_; }

 private:
  cv::Size size_;
  FrameUploader uploader_;
  nn::Batcher batcher_;
  std::deque<std::shared_ptr<const nn::Batcher::Job>> jobs_;
  std::vector<PassTime> times_;
};

}  // namespace fragsight
