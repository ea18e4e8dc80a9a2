#include "engine/quad_shader.hpp"

#include <array>

#include "engine/device.hpp"
#include "engine/gl.hpp"
#include "engine/pacing.hpp"
#include "engine/texel_copy.hpp"

namespace fragsight::engine {
namespace {

ShaderSource wholeShader(SourceLines lines) {
  ShaderSource source(embeddedShader, {}, {});
  source.append(takeExtensions(lines));
  source.append(lines);
  return source;
}

Program linkQuad(Device& device, const std::string& name, const SourceLines& vertex, const SourceLines& fragment) {
  const ShaderSource first = wholeShader(vertex);
  return {device, name, wholeShader(fragment), &first};
}

}  // namespace

Sampler::Sampler(Device& device, Filter filter, Wrap wrap) {
  constexpr std::array kFilters{GL_NEAREST, GL_LINEAR, GL_LINEAR_MIPMAP_LINEAR};
  constexpr std::array kWraps{GL_CLAMP_TO_EDGE, GL_REPEAT, GL_MIRRORED_REPEAT};
  handle_ =
      makeSampler(device, kFilters.at(static_cast<std::size_t>(filter)), kWraps.at(static_cast<std::size_t>(wrap)));
}

QuadShader::QuadShader(Device& device, const std::string& name, const SourceLines& vertex, const SourceLines& fragment)
    : program_(linkQuad(device, name, vertex, fragment)) {}

void QuadShader::draw(Texture& target, std::span<const Argument> arguments) {
  Device& device = target.device();
  clearTexels(target);
  Pacing::drawInBands(target, [&] {
    program_.bind(arguments, target.view());
    if (program_.hasStorage()) device.beforeStores();
    device.beforePlainDraw();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target.framebuffer().id());
    glViewportIndexedf(0, 0, 0, static_cast<float>(target.size().width), static_cast<float>(target.size().height));
    glBindVertexArray(device.emptyVertexArray());
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    if (program_.hasStorage()) Device::afterStores();
  });
}

}  // namespace fragsight::engine
