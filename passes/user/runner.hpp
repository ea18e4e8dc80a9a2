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
  void run(const Frame& frame, double time);
  void set(std::string_view parameter, double value);
  /// Requires a scope. Throws unless there is such a further input, and it can take the frame.
  void bind(std::string_view input, const Frame& frame);
  void reset();
  /// The next frame takes the place of the last.
  void rewind() { rewinds_ = ran_ && state_.frameIndex > 0; }

  [[nodiscard]] LiveSettings& live() { return state_.live; }
  /// Those of lists lack their points, which are in their textures.
  [[nodiscard]] const std::vector<StageResult>& results() const { return state_.results; }
  [[nodiscard]] Names notes() const;

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  /// Throws before the first frame.
  [[nodiscard]] const TextureView& texture(int index) const;

 private:
  void addTextures();
  [[nodiscard]] std::unique_ptr<Step> makeStep(const StepRecipe& step);
  /// The picture that a texture takes for this frame, or null if it takes none.
  [[nodiscard]] const Frame* sourceOf(int texture, const Frame& frame) const;
  [[nodiscard]] Plan planWith(std::vector<cv::Size> given) const;
  /// Leaves the state as it was if the frame's size is refused.
  void planFrame(const Frame& frame);
  void turnOver(int texture, Format format);
  void load(const Frame& frame);
  void copyInto(const TextureView& source, int texture);
  void runStep(int index);

  Recipe recipe_;
  engine::Workspace& workspace_;
  FrameUploader uploader_;
  engine::Uploader boundUploader_;
  std::map<int, Frame> uploaded_;  ///< These images are in the textures of further inputs already.
  engine::Pass copyFrame_;
  FrameState state_;
  Plan plan_;
  bool planned_ = false;  ///< Whether the plan is for the parameters' present values.
  bool ran_ = false;
  bool rewinds_ = false;
  std::vector<std::unique_ptr<Step>> steps_;
};

}  // namespace fragsight::user
