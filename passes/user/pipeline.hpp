#pragma once

#include "passes/common/frame_queue.hpp"
#include "passes/user/runner.hpp"

namespace fragsight::user {

/// A runner with frames in flight, whose outputs come back to the host. `ShaderPipeline` adds the files on the disk.
class Pipeline {
 public:
  using Names = std::vector<std::string>;
  using Textures = ShaderPipeline::Textures;

  /// Requires a scope.
  Pipeline(const Context& context, Recipe recipe, const ShaderOptions& options);

  template <typename Input>
  void submit(const Input& input) {
    const engine::Device::Scope scope(runner_.workspace().device());
    queue_.push([&](Queue::Slot& slot) {
      runner_.run(input);
      startReading(slot);
    });
  }
  Textures collect();
  void requireNoneInFlight(const char* call) const { queue_.requireEmpty(call); }
  [[nodiscard]] int inFlight() const { return queue_.size(); }

  void setOutputs(const Names& names) { outputs_ = std::make_shared<const Names>(recipe().outputsFor(names)); }
  [[nodiscard]] const Names& outputs() const { return *outputs_; }

  [[nodiscard]] Runner& runner() { return runner_; }
  [[nodiscard]] const Recipe& recipe() const { return runner_.recipe(); }
  [[nodiscard]] Executor executor() { return runner_.workspace().executor(); }
  [[nodiscard]] const std::vector<PassTime>& passTimes() const { return queue_.passTimes(); }
  [[nodiscard]] Names textureNames() const { return recipe().textureNames(); }
  [[nodiscard]] const TextureView& texture(std::string_view name) const {
    return runner_.texture(recipe().textureIndex(name));
  }

 private:
  /// One frame's outputs on their way to the host.
  struct Deliveries {
    std::vector<engine::Readback> readbacks;
    engine::Fence done;
  };
  using Queue = FrameQueue<Names, Deliveries>;

  void startReading(Queue::Slot& slot);

  Runner runner_;
  Queue queue_;
  std::shared_ptr<const Names> outputs_;
};

}  // namespace fragsight::user
