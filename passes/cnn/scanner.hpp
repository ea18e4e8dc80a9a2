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

  [[nodiscard]] const Queue& queue() const { return queue_; }
  [[nodiscard]] const WindowRange& range() const { return range_; }
  [[nodiscard]] bool usesCuda() const { return cudaDevice_.has_value(); }
  /// Of the frame collected last.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const { return passTimes_; }

 private:
  void prepare(cv::Size frame);
  void start(const Frame& frame, Queue::Slot& slot);

  WindowRange range_;
  float floor_;
  std::optional<int> cudaDevice_;
  Pyramid pyramid_;
  std::unique_ptr<DenseNetwork> network_;
  Queue queue_;
  FrameUploader uploader_;
  std::shared_ptr<const WindowPlan> plan_;
  std::vector<PassTime> passTimes_;
};

}  // namespace fragsight
