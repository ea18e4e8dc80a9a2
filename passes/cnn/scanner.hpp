#pragma once

#include <memory>

#include "passes/cnn/dense_network.hpp"
#include "passes/cnn/windows.hpp"
#include "passes/common/frame_queue.hpp"

namespace fragsight {

/// From frames to the windows that a network lists in their pyramids, several frames in flight. Requires a scope.
class NetworkScanner {
 public:
  using Queue = FrameQueue<WindowPlan, std::unique_ptr<DenseNetwork::Job>>;
  struct Scan {
    cv::Size frame;
    std::vector<ListedWindow> windows;
  };

  /// The network must outlive it. Windows whose logit is under `floor` are left out.
  NetworkScanner(engine::Workspace& workspace, const FaceNetwork& network, const FaceOptions& options,
                 const WindowRange& range, float floor);

  void submit(const cv::Mat& image);
  void submit(const TextureView& texture);
  Scan collect();
  /// Fills the workspace's textures for the frame submitted last, if it went past GL. Opens its own scope.
  void renderTextures();

  [[nodiscard]] const Queue& queue() const { return queue_; }
  [[nodiscard]] const WindowRange& range() const { return range_; }
  [[nodiscard]] bool usesCuda() const { return cudaDevice_.has_value(); }
  /// Of the frame collected last.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const { return passTimes_; }

 private:
  std::shared_ptr<const WindowPlan> prepare(cv::Size frame);
  void load(const Frame& frame);

  engine::Device* device_;
  WindowRange range_;
  float floor_;
  std::optional<int> cudaDevice_;
  Pyramid pyramid_;
  std::unique_ptr<DenseNetwork> network_;
  Queue queue_;
  FrameUploader uploader_;
  std::shared_ptr<const WindowPlan> plan_;
  cv::Size pyramidSize_;  ///< Of the frame that the pyramid has planned.
  cv::Mat unrendered_;    ///< The last frame, if GL has not seen it.
  std::vector<PassTime> passTimes_;
};

}  // namespace fragsight
