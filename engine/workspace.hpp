#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/context.hpp>
#include <memory>

#include "engine/device.hpp"
#include "engine/pass_timer.hpp"
#include "engine/shader_source.hpp"
#include "engine/texture.hpp"

namespace fragsight::engine {

struct WorkspaceOptions {
  Executor executor = Executor::Auto;
  bool kernels = true;  ///< Whether the compute executor may replace passes by kernels.
  bool timePasses = false;
  ShaderFiles files = embeddedShader;
};

/// What the passes of one pipeline share: the executor, the timer, and textures that can be reached by name.
class Workspace {
 public:
  Workspace(Context context, WorkspaceOptions options);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] Device& device() const { return deviceOf(context_); }
  [[nodiscard]] Executor executor() const { return options_.executor; }
  [[nodiscard]] bool usesKernels() const { return options_.kernels && executor() == Executor::Compute; }
  [[nodiscard]] const ShaderFiles& files() const { return options_.files; }
  [[nodiscard]] PassTimer& timer() { return timer_; }

  /// The texture of that name, made at first use and given this shape. The reference stays valid.
  Texture& texture(std::string_view name, const TextureShape& shape);
  /// Lists another's texture under that name, until the workspace's own is next given a shape.
  void alias(std::string_view name, std::shared_ptr<const Texture> texture);
  /// Throws if nothing has that name.
  [[nodiscard]] const Texture& texture(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> textureNames() const;

 private:
  struct Named {
    std::string name;
    Texture texture;
    std::shared_ptr<const Texture> alias{};
  };
  Named& entry(std::string_view name);

  Context context_;
  WorkspaceOptions options_;
  PassTimer timer_;
  std::deque<Named> textures_;
};

}  // namespace fragsight::engine
