#include "apps/viewer/painter.hpp"

#include <fmt/core.h>

#include <bit>
#include <numbers>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "apps/viewer/embedded.hpp"
#include "engine/gl.hpp"
#include "passes/limbs/shapes.hpp"

namespace fragsight::viewer {
namespace {

using engine::Component;
using Scope = engine::Device::Scope;
using Style = Look::Style;

std::optional<std::string> viewerShader(const std::string& path) {
  return std::optional<std::string>(embeddedFile("shaders/" + path));
}

int planesShown(const Layout& layout, const Look& look) {
  if (look.style == Style::Strokes) return layout.hog->bins;
  return look.style == Style::Colours ? std::min(layout.planes, 3) : 1;
}

/// What the values are, once unpacked.
Component componentOf(const Layout& layout) {
  return layout.packing == Packing::Plain ? engine::traitsOf(layout.texture.format).component : Component::Float;
}

engine::Defines definesFor(const Layout& layout, const Look& look) {
  const char* prefix = engine::typePrefix(engine::traitsOf(layout.texture.format).component);
  engine::Defines defines;
  for (int index = 0; const char* name : kPackingNames) defines.set(name, index++);
  return defines.set("COLOURS", static_cast<int>(Style::Colours))
      .set("STROKES", static_cast<int>(Style::Strokes))
      .set("RANK_STEPS", kRankSteps)
      .set("PACKING", static_cast<int>(layout.packing))
      .set("STYLE", static_cast<int>(look.style))
      .set("CHANNELS", layout.channels)
      .set("SOURCE_TEXEL", fmt::format("{}vec4", prefix))
      .set("SAMPLER", fmt::format("{}sampler2D{}", prefix, layout.texture.layers > 0 ? "Array" : ""))
      .flag("WHOLE", componentOf(layout) != Component::Float)
      .flag("SMOOTH", look.smooth);
}

}  // namespace

cv::Mat4b coloursOf(ColourMap map) {
  constexpr std::array kMaps{cv::COLORMAP_VIRIDIS, cv::COLORMAP_INFERNO, cv::COLORMAP_TURBO};
  cv::Mat1b ramp(1, 256);
  std::iota(ramp[0], ramp[0] + ramp.cols, 0);
  cv::Mat colours = ramp;
  if (map != ColourMap::Grey) cv::applyColorMap(ramp, colours, kMaps[static_cast<int>(map)]);
  cv::cvtColor(colours, colours, map == ColourMap::Grey ? cv::COLOR_GRAY2RGBA : cv::COLOR_BGR2RGBA);
  return colours;
}

Painter::Painter(const Context& context)
    : context_(context),
      workspace_(context, {.files = viewerShader}),
      uploader_(workspace_, 1),
      colours_(deviceOf(context)) {}

TextureView Painter::upload(const cv::Mat& image) {
  const Scope scope(deviceOf(context_));
  return uploader_.upload(image, true).texture;
}

engine::Texture& Painter::run(const std::string& name, const engine::TextureShape& shape, const Layout& layout,
                              const Look& look, engine::Arguments own) {
  const engine::Defines defines = definesFor(layout, look);
  std::vector<std::string> key = defines.lines();
  key.push_back(name);
  const HogGeometry hog = layout.hog.value_or(HogGeometry());
  std::vector<engine::Argument> arguments{{"source", layout.texture},
                                          {"size", layout.size},
                                          {"plane", look.style == Style::Plane ? look.plane : 0},
                                          {"planes", planesShown(layout, look)},
                                          {"strip", hog.stride.width},
                                          {"bins", hog.bins}};
  std::ranges::copy(own, std::back_inserter(arguments));
  engine::Texture& target = workspace_.texture(name, shape);
  passes_.try_emplace(key, workspace_, name, name + ".glsl", defines).first->second.run(target, arguments);
  return target;
}

void Painter::paint(const Layout& layout, const Look& look, const Viewport& viewport, int windowHeight) {
  const cv::Size size = viewport.area().size();
  if (size.empty()) return;
  const Scope scope(deviceOf(context_));
  if (std::exchange(map_, look.map) != look.map) colours_.assign(Format::RGBA8, coloursOf(look.map));
  const HogGeometry hog = layout.hog.value_or(HogGeometry());
  const float binAngle = std::numbers::pi_v<float> * (hog.signedBins ? 2.0F : 1.0F) / hog.bins;
  const cv::Point2f corner = viewport.toScreen({});
  const float zoom = viewport.zoom();
  Look atThisZoom = look;
  atThisZoom.smooth = look.smooth && zoom > 0.7F && zoom < 6;
  engine::Texture& painted = run("paint", {Format::RGBA8, size}, layout, atThisZoom,
                                 {{"colourMap", colours_},
                                  {"left", corner.x},
                                  {"top", corner.y},
                                  {"zoom", zoom},
                                  {"low", look.range[0]},
                                  {"high", look.range[1] == look.range[0] ? look.range[0] + 1 : look.range[1]},
                                  {"firstAngle", hog.norm == HogNorm::PerCell ? 0 : binAngle / 2},
                                  {"binAngle", binAngle}});
  glBlitNamedFramebuffer(painted.framebuffer().id(), 0, 0, 0, size.width, size.height, 0, windowHeight - size.height,
                         size.width, windowHeight, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

cv::Vec2f Painter::rangeOf(const Layout& layout, const Look& look) {
  const Scope scope(deviceOf(context_));
  // Enough blocks that none outlasts llvmpipe's limit on loops.
  const cv::Size blocks(layout.size.width / 32 + 1, layout.size.height / 32 + 1);
  std::vector<cv::Mat> ends;
  cv::split(context_.read(run("range", {Format::RG32F, blocks}, layout, look, {}).view()), ends);
  double low = 0;
  double high = 0;
  cv::minMaxLoc(ends[0], &low);
  cv::minMaxLoc(ends[1], nullptr, &high);
  return low <= high ? cv::Vec2f(low, high) : cv::Vec2f(0, 1);
}

std::string Painter::valuesAt(const Layout& layout, const Look& look, cv::Point place) {
  const Scope scope(deviceOf(context_));
  const int count = look.style == Style::Colours ? layout.planes : planesShown(layout, look);
  const cv::Mat1i words =
      context_.read(run("probe", {Format::R32UI, {count, 1}}, layout, look, {{"place", place}}).view());
  std::string text;
  for (const int word : words) {
    if (!text.empty()) text += "  ";
    if (componentOf(layout) == Component::Float) {
      text += fmt::format("{:.{}g}", std::bit_cast<float>(word), count > 4 ? 3 : 5);
    } else {
      text +=
          componentOf(layout) == Component::Signed ? std::to_string(word) : std::to_string(static_cast<unsigned>(word));
    }
  }
  return text;
}

}  // namespace fragsight::viewer
