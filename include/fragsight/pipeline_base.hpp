#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/context.hpp>
#include <fragsight/frame.hpp>

namespace fragsight {

class Pipeline;

/// What every pipeline can do. A pipeline takes frames with `submit`, and gives their results in the same order with
/// its own `collect`.
class FRAGSIGHT_EXPORT PipelineBase {
 public:
  /// Starts work on a grey, BGR or BGRA image, which may be changed once this returns. Throws if the most frames that
  /// the pipeline allows are in flight already.
  void submit(const cv::Mat& image);
  /// Starts work on a grey, RGB or RGBA texture with values from 0 to 1.
  void submit(const TextureView& texture);
  /// Starts work on a frame that other pipelines may share.
  void submit(const Frame& frame);
  /// Returns whether a frame is in flight and `collect` would not have to wait for the GPU to finish it. The tracker
  /// and the scene classifier work inside `submit` and `collect`, so their frames are always ready.
  [[nodiscard]] bool ready();
  /// Returns the number of frames that have been submitted and not yet collected.
  [[nodiscard]] int inFlight() const;

  /// Returns the executor that runs the passes, which is never `Executor::Auto`.
  [[nodiscard]] Executor executor() const;
  /// Returns whether CUDA kernels do part of the work.
  [[nodiscard]] bool usesCuda() const;
  /// Returns each pass's time for the frame that was collected last. The list is empty without `timePasses`.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const;
  /// Returns the names of the last frame's intermediate textures. The pipeline's page in the manual describes them.
  [[nodiscard]] std::vector<std::string> textureNames() const;
  /// Returns one of the last frame's intermediate textures. The view is valid until the next frame is submitted.
  [[nodiscard]] TextureView texture(std::string_view name) const;

 protected:
  // These serve the library's own classes, and may change.
  explicit PipelineBase(std::unique_ptr<Pipeline> pipeline);
  PipelineBase(PipelineBase&& other) noexcept;
  PipelineBase& operator=(PipelineBase&& other) noexcept;
  ~PipelineBase();

  [[nodiscard]] Pipeline& pipeline() const { return *pipeline_; }
  void replace(std::unique_ptr<Pipeline> pipeline);

 private:
  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace fragsight
