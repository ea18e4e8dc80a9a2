#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/transfer.hpp"
#include "passes/cnn/dense_layer.hpp"
#include "passes/cnn/window_plan.hpp"
#include "passes/pyramid/pyramid.hpp"

namespace fragsight {

/// Runs a network over every site of a pyramid, each layer once over a whole sheet.
class DenseNetwork {
 public:
  /// What one frame in flight needs. The network must outlive it.
  class Job {
   public:
    virtual ~Job() = default;

    /// Lists the sites, in the frame that the pyramid has loaded, whose logit is at least `floor`.
    virtual void start(Pyramid& pyramid, const std::shared_ptr<const WindowPlan>& plan, float floor) = 0;
    /// The same for an image, if the network can build its pyramid without GL. Then it returns the grey pixels, which
    /// are valid until the next frame starts, and otherwise none.
    virtual cv::Mat startWithoutGl(const cv::Mat& /*image*/, const std::shared_ptr<const WindowPlan>& /*plan*/,
                                   float /*floor*/) {
      return {};
    }
    /// Waits for the entries that head.hpp describes. They come in no fixed order, and stay valid until `start`.
    virtual std::span<const engine::AppendList::Entry> finish() = 0;
    /// Of the work that the workspace's timer does not see. Requires `finish`.
    [[nodiscard]] virtual std::vector<PassTime> ownTimes() const { return {}; }
  };

  virtual ~DenseNetwork() = default;
  virtual std::unique_ptr<Job> makeJob() = 0;
};

/// As GLSL passes.
std::unique_ptr<DenseNetwork> makeShaderNetwork(engine::Workspace& workspace, std::vector<DenseLayer> layers,
                                                Head head);

/// As kernels on the tensor cores of that CUDA device. Only a build with CUDA has it.
std::unique_ptr<DenseNetwork> makeCudaNetwork(engine::Workspace& workspace, const std::vector<DenseLayer>& layers,
                                              Head head, int cudaDevice, bool timed);

}  // namespace fragsight
