#pragma once

#include <memory>

#include "passes/cnn/conv_network.hpp"
#include "passes/cnn/windows.hpp"
#include "passes/core/frame_queue.hpp"

namespace fragsight {

/// From frames to the windows that a network lists in their pyramids, several frames in flight. Requires a scope.
class NetworkScanner {
 public:
  using Queue = FrameQueue<WindowPlan, std::unique_ptr<ConvNetwork::Job>>;
  struct Scan {
    cv::Size frame;
    std::vector<ListedWindow> windows;
    std::vector<PassTime> times;
  };

  /// The network must outlive it. Windows whose logit is under `floor` are left out.
  NetworkScanner(engine::Workspace& workspace, const FaceNetwork& network, const FaceOptions& options,
                 const WindowRange& range, float floor);

  void submit(const Frame& frame);
  [[nodiscard]] bool ready() { return queue_.oldest().list->ready(); }
  Scan collect();
  /// Fills the workspace's textures for the frame submitted last, if it went past GL. Opens its own scope.
  void renderTextures();

  [[nodiscard]] const WindowRange& range() const { return range_; }
  [[nodiscard]] bool usesCuda() const { return cudaDevice_.has_value(); }

 private:
  std::shared_ptr<const WindowPlan> prepare(cv::Size frame);
  void load(const FrameTexture& frame);

  engine::Device* device_;
  WindowRange range_;
  float floor_;
  std::optional<int> cudaDevice_;
  Pyramid pyramid_;
  std::unique_ptr<ConvNetwork> network_;
  Queue queue_;
  FrameUploader uploader_;
  std::shared_ptr<const WindowPlan> plan_;
  cv::Size pyramidSize_;  ///< Of the frame that the pyramid has planned.
  cv::Mat unrendered_;    ///< The last frame, if GL has not seen it.
};

}  // namespace fragsight
