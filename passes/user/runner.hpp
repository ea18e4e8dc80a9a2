#pragma once

#include "passes/core/frame_texture.hpp"
#include "passes/user/plan.hpp"
#include "passes/user/step.hpp"

namespace fragsight::user {

/// A recipe on the device: its textures and steps, and what it keeps from one frame to the next.
class Runner {
 public:
  /// The workspace must outlive it.
  Runner(engine::Workspace& workspace, Recipe recipe, const ShaderOptions& options);

  /// Throws unless `run` can take the frame.
  void check(const Frame& frame) const;
  void run(const Frame& frame);
  void set(std::string_view parameter, double value);
  void reset() { state_.frameIndex = 0; }

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  /// Throws before the first frame.
  [[nodiscard]] const TextureView& texture(int index) const;

 private:
  void addTextures();
  [[nodiscard]] std::unique_ptr<Step> makeStep(const StepRecipe& step);
  /// Leaves the state as it was if the frame's size is refused.
  void planFrame(cv::Size frame);
  /// `load` fills the texture "frame".
  void runFrame(const engine::TextureShape& frame, const std::function<void()>& load);
  void turnOver(int texture, Format format, bool first);

  Recipe recipe_;
  engine::Workspace& workspace_;
  FrameUploader uploader_;
  engine::Pass copyFrame_;
  FrameState state_;
  Plan plan_;
  bool planned_ = false;  ///< Whether the plan is for the parameters' present values.
  bool ran_ = false;
  std::vector<std::unique_ptr<Step>> steps_;
};

}  // namespace fragsight::user
