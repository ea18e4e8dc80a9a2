#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/transfer.hpp"
#include "passes/cnn/conv_layer.hpp"
#include "passes/cnn/window_plan.hpp"
#include "passes/core/yuv.hpp"
#include "passes/pyramid/pyramid.hpp"

namespace fragsight {

/// Runs a network over every grid position of a pyramid, each layer once over a whole page.
class ConvNetwork {
 public:
  /// What one frame in flight needs. The network must outlive it.
  class Job {
   public:
    virtual ~Job() = default;

    /// Lists the grid positions, in the frame that the pyramid has loaded, whose logit is at least `floor`.
    virtual void start(Pyramid& pyramid, const std::shared_ptr<const WindowPlan>& plan, float floor) = 0;
    /// The same for an image, if the network can build its pyramid without GL. Then it returns the grey pixels, which
    /// are valid until the next frame starts, and otherwise none.
    virtual cv::Mat startWithoutGl(const cv::Mat& /*image*/, const std::shared_ptr<const WindowPlan>& /*plan*/,
                                   float /*floor*/) {
      return {};
    }
    /// The same for a picture in CUDA's memory, which only a network on CUDA takes.
    virtual void startOnDevice(const YuvImage& /*image*/, const std::shared_ptr<const WindowPlan>& /*plan*/,
                               float /*floor*/) {}
    /// Whether `finish` need not wait.
    [[nodiscard]] virtual bool ready() = 0;
    /// Waits for the entries that head.hpp describes. They come in no fixed order, and stay valid until `start`.
    virtual std::span<const engine::AppendList::Entry> finish() = 0;
    /// Of the work that the workspace's timer does not see. Requires `finish`.
    [[nodiscard]] virtual std::vector<PassTime> ownTimes() const { return {}; }
  };

  virtual ~ConvNetwork() = default;
  virtual std::unique_ptr<Job> makeJob() = 0;
  /// Puts the layers of the last page among the workspace's textures, if they are in GL. Requires a scope.
  virtual void renderTextures() {}
};

/// As a graph of the layers in passes/nn.
std::unique_ptr<ConvNetwork> makeShaderNetwork(engine::Workspace& workspace, std::vector<ConvLayer> layers, Head head);

/// As kernels on the tensor cores of that CUDA device. Only a build with CUDA has it.
std::unique_ptr<ConvNetwork> makeCudaNetwork(engine::Workspace& workspace, const std::vector<ConvLayer>& layers,
                                             Head head, int cudaDevice, bool timed);

}  // namespace fragsight
