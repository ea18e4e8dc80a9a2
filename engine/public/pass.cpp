#include <fragsight/pass.hpp>

#include "engine/format.hpp"
#include "engine/pass.hpp"
#include "engine/public/checks.hpp"
#include "engine/public/uniform_arguments.hpp"
#include "engine/public/user_code.hpp"

namespace fragsight {
namespace {

/// What a public pass and a public kernel have in common. `Shader` is the engine's class.
template <typename Shader>
class UserShader {
 public:
  UserShader(const Context& context, const ShaderCode& code, Executor executor)
      : code_(code),
        workspace_(context, {.executor = executor}),
        shader_(workspace_, code_.name(), {}, code_.defines(), code_.lines()) {}

  /// `groups` is a kernel's number of work groups, and nothing for a pass.
  void run(Texture& target, std::span<const Uniform> uniforms, auto... groups) {
    engine::Device& device = workspace_.device();
    engine::Texture& texture = engineTexture(target);
    requireSameContext(texture.device(), device, "the target");
    const engine::Device::Scope scope(device);
    const UniformArguments arguments(device, uniforms);
    code_.requireDeclared(arguments.get());
    shader_.run(texture, groups..., arguments.get());
    engine::Device::checkErrors("running a pass");
  }

  [[nodiscard]] Executor executor() const { return workspace_.executor(); }

 private:
  UserCode code_;
  engine::Workspace workspace_;
  Shader shader_;
};

}  // namespace

class Pass::Impl : public UserShader<engine::Pass> {
 public:
  using UserShader::UserShader;
};

Pass::Pass(const Context& context, const ShaderCode& code, const PassOptions& options)
    : impl_(std::make_unique<Impl>(context, code, options.executor)) {}
Pass::Pass(Pass&& other) noexcept = default;
Pass& Pass::operator=(Pass&& other) noexcept = default;
Pass::~Pass() = default;

void Pass::run(Texture& target, const std::vector<Uniform>& uniforms) {
  try {
    requireLive(impl_, "Pass").run(target, uniforms);
  } catch (const Error& error) {
    // The compiler blames the executor's call for a function that is missing or of the wrong type.
    const std::string_view message = error.what();
    const auto blames = [&](const char* file) { return message.find(file) != std::string_view::npos; };
    if (!blames("\nengine/fragment.glsl:") && !blames("\nengine/compute.glsl:")) throw;
    const engine::FormatTraits& traits = engine::traitsOf(target.view().format);
    fail(error.kind(), "{}\nA pass into a texture of {} defines `{}vec4 pass(ivec2 p)`, and no `main`.", message,
         traits.name, engine::typePrefix(traits.component));
  }
}

Executor Pass::executor() const { return requireLive(impl_, "Pass").executor(); }

class Kernel::Impl : public UserShader<engine::Kernel> {
 public:
  using UserShader::UserShader;
};

Kernel::Kernel(const Context& context, const ShaderCode& code)
    : impl_(std::make_unique<Impl>(context, code, Executor::Compute)) {}
Kernel::Kernel(Kernel&& other) noexcept = default;
Kernel& Kernel::operator=(Kernel&& other) noexcept = default;
Kernel::~Kernel() = default;

void Kernel::run(Texture& target, cv::Size groups, const std::vector<Uniform>& uniforms) {
  constexpr int kMaxGroups = 65535;  // Every device allows this many.
  requireRange("the number of groups along x", groups.width, 1, kMaxGroups);
  requireRange("the number of groups along y", groups.height, 1, kMaxGroups);
  requireLive(impl_, "Kernel").run(target, uniforms, groups);
}

}  // namespace fragsight
