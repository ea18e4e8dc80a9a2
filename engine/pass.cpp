#include "engine/pass.hpp"

#include <algorithm>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "engine/gl.hpp"
#include "engine/pacing.hpp"

namespace fragsight::engine {
namespace {

constexpr int kGroupWidth = 8;
constexpr int kGroupHeight = 16;

const TextureView* layeredTexture(const Argument& argument) {
  const auto* texture = std::get_if<TextureView>(&argument.value);
  return texture != nullptr && texture->layers > 0 ? texture : nullptr;
}

}  // namespace

Program Shader::compile(Wrapper wrapper, const TextureView& target, std::span<const Argument> arguments) const {
  Device& device = workspace_->device();
  const FormatTraits& traits = traitsOf(withoutSrgb(target.format));
  const char* prefix = typePrefix(traits.component);
  const int layers = std::max(target.layers, 1);
  Defines defines = defines_;
  defines.set("TEXEL", fmt::format("{}vec4", prefix))
      .set("TARGET_IMAGE", fmt::format("{}image2D{}", prefix, target.layers > 0 ? "Array" : ""))
      .set("TARGET_FORMAT", traits.name)
      .flag("LAYERED", target.layers > 0)
      .set("LAYERS", layers)
      .unroll("EACH_LAYER", layers)
      .flag("SRGB_TARGET", isSrgb(target.format))
      .flag("HALF_TARGET", target.format == Format::RGBA16F);
  for (const Argument& argument : arguments) {
    if (const auto* input = layeredTexture(argument))
      defines.set(fmt::format("{}_LAYERS", argument.name), input->layers);
  }
  // The engine's own files are there whoever supplies the rest.
  const ShaderFiles files = [this](const std::string& path) {
    return path.starts_with("engine/") ? embeddedShader(path) : workspace_->files()(path);
  };
  const auto wrappedIn = [&](const char* executorFile) {
    SourceLines code = code_;
    ShaderSource source(files, defines, {});
    source.append(takeExtensions(code));
    source.append(Includer(files).expand("engine/target.glsl"));
    if (!file_.empty()) source.append(Includer(files).expand(file_));
    source.append(code);
    if (executorFile != nullptr) source.append(Includer(files).expand(executorFile));
    return source;
  };

  if (wrapper == Wrapper::Fragment) {
    const int drawn = std::min(layers, device.limits().drawBuffers);
    defines.set("DRAWN_LAYERS", drawn).unroll("EACH_DRAWN_LAYER", drawn);
    const ShaderSource vertex(files, {}, {"engine/triangle.glsl"});
    return {device, name_, wrappedIn("engine/fragment.glsl"), &vertex};
  }
  if (wrapper == Wrapper::None) return {device, name_, wrappedIn(nullptr), nullptr};
  defines.set("PASS_GROUP_WIDTH", kGroupWidth).set("PASS_GROUP_HEIGHT", kGroupHeight);
  return {device, name_, wrappedIn("engine/compute.glsl"), nullptr};
}

const Program& Shader::programFor(Wrapper wrapper, const TextureView& target, std::span<const Argument> arguments) {
  Signature signature{static_cast<int>(target.format), target.layers};
  for (std::size_t slot = 2; const Argument& argument : arguments) {
    const auto* input = layeredTexture(argument);
    if (input != nullptr && slot < signature.size()) signature[slot++] = input->layers;
  }
  auto program = programs_.find(signature);
  if (program == programs_.end()) program = programs_.emplace(signature, compile(wrapper, target, arguments)).first;
  return program->second;
}

void Shader::execute(Wrapper wrapper, Texture& target, const cv::Rect& extent, std::span<const Argument> arguments) {
  const TextureView& view = target.view();
  if (view.id == 0) fail(ErrorKind::Shader, "pass '{}' cannot write its target; give that a size", name_);
  if (withoutSrgb(view.format) == Format::RGB8) {
    fail(
        ErrorKind::Shader,
        "pass '{}' cannot write its target, which has 3 channels; give it 1, 2 or 4 channels, as RGBA8 and SRGBA8 have",
        name_);
  }
  const Program& program = programFor(wrapper, view, arguments);
  Device& device = workspace_->device();
  const bool bindsImage = wrapper != Wrapper::Fragment || view.layers > device.limits().drawBuffers;
  const bool stores = bindsImage || program.hasStorage();
  const auto issue = [&] {
    program.bind(arguments, view);
    if (stores) {
      device.beforeStores();
    } else {
      device.beforePlainDraw();
    }
    if (bindsImage) {
      glBindImageTexture(0, target.targetId(), 0, view.layers > 0 ? GL_TRUE : GL_FALSE, 0, GL_WRITE_ONLY,
                         traitsOf(withoutSrgb(view.format)).internalFormat);
    }
    const PassTimer::Span span(workspace_->timer(), timedAs_);
    if (wrapper == Wrapper::Fragment) {
      glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target.framebuffer().id());
      const cv::Rect2f viewport(extent);
      glViewportIndexedf(0, viewport.x, viewport.y, viewport.width, viewport.height);
      glBindVertexArray(device.emptyVertexArray());
      glDrawArrays(GL_TRIANGLES, 0, 3);
    } else {
      glDispatchCompute(extent.width, extent.height, 1);
    }
    if (stores) Device::afterStores();
  };
  if (wrapper == Wrapper::Fragment) return Pacing::drawInBands(target, std::ref(issue));
  issue();
  Pacing::await(device);
}

void Kernel::dispatch(cv::Size groups, std::span<const Argument> arguments) {
  const TextureView none{.size = {}, .format = Format::R32F};
  programFor(Wrapper::None, none, arguments).bind(arguments, none);
  workspace().device().beforeStores();
  const PassTimer::Span span(workspace().timer(), timedAs());
  glDispatchCompute(groups.width, groups.height, 1);
}

void Pass::runIn(const cv::Rect& region, Texture& target, std::span<const Argument> arguments) {
  if (wrapper() == Wrapper::Fragment) return execute(Wrapper::Fragment, target, region, arguments);
  CV_Assert(region.size() == target.size());
  execute(Wrapper::Compute, target, {0, 0, divideUp(region.width, kGroupWidth), divideUp(region.height, kGroupHeight)},
          arguments);
}

}  // namespace fragsight::engine
