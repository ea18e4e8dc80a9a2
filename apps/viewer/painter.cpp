#include "apps/viewer/painter.hpp"

#include <fmt/format.h>

#include <bit>
#include <numbers>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "apps/viewer/embedded.hpp"
#include "engine/gl.hpp"

namespace fragsight::viewer {
namespace {

using engine::Component;
using Scope = engine::Device::Scope;
using Mode = DisplayStyle::Mode;

/// The library's own code, such as the upload, runs in the painter's workspace too.
std::optional<std::string> viewerShader(const std::string& path) {
  const auto own = embeddedFile("shaders/" + path);
  return own ? std::string(*own) : engine::embeddedShader(path);
}

int planesShown(const TextureLayout& layout, const DisplayStyle& style) {
  if (style.mode == Mode::Strokes) return layout.hog->bins;
  return style.mode == Mode::Colours ? std::min(layout.planes, 3) : 1;
}

/// What the values are, once unpacked.
Component componentOf(const TextureLayout& layout) {
  return layout.packing == Packing::Plain ? engine::traitsOf(layout.texture.format).component : Component::Float;
}

engine::Defines definesFor(const TextureLayout& layout, const DisplayStyle& style) {
  const char* prefix = engine::typePrefix(engine::traitsOf(layout.texture.format).component);
  engine::Defines defines;
  for (int index = 0; const char* name : kPackingNames) defines.set(name, index++);
  return defines.set("COLOURS", static_cast<int>(Mode::Colours))
      .set("STROKES", static_cast<int>(Mode::Strokes))
      .set("RANK_STEPS", kRankSteps)
      .set("PACKING", static_cast<int>(layout.packing))
      .set("MODE", static_cast<int>(style.mode))
      .set("CHANNELS", layout.channels)
      .set("SOURCE_TEXEL", fmt::format("{}vec4", prefix))
      .set("SAMPLER", fmt::format("{}sampler2D{}", prefix, layout.texture.layers > 0 ? "Array" : ""))
      .flag("WHOLE", componentOf(layout) != Component::Float)
      .flag("SMOOTH", style.smooth);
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

Painter::Painter(const Context& context, Executor executor)
    : context_(context),
      workspace_(context, {.executor = executor, .files = viewerShader}),
      uploader_(workspace_, 1),
      colours_(deviceOf(context)) {}

TextureView Painter::upload(const cv::Mat& image) {
  const Scope scope(deviceOf(context_));
  return uploader_.upload(image, true).texture;
}

engine::Texture& Painter::run(const std::string& name, engine::Texture& target, const TextureLayout& layout,
                              const DisplayStyle& style, engine::Arguments own) {
  const engine::Defines defines = definesFor(layout, style);
  std::vector<std::string> key = defines.lines();
  key.push_back(name);
  const HogGeometry hog = layout.hog.value_or(HogGeometry());
  std::vector<engine::Argument> arguments{{"source", layout.texture},
                                          {"size", layout.size},
                                          {"plane", style.mode == Mode::Plane ? style.plane : 0},
                                          {"planes", planesShown(layout, style)},
                                          {"strip", hog.stride.width},
                                          {"bins", hog.bins}};
  std::ranges::copy(own, std::back_inserter(arguments));
  passes_.try_emplace(key, workspace_, name, name + ".glsl", defines).first->second.run(target, arguments);
  return target;
}

engine::Texture& Painter::paintInto(const char* target, const TextureLayout& layout, const DisplayStyle& style,
                                    const Viewport& viewport) {
  if (map_ != style.map) colours_.assign(Format::RGBA8, coloursOf(style.map));
  map_ = style.map;
  const HogGeometry hog = layout.hog.value_or(HogGeometry());
  const float binAngle = std::numbers::pi_v<float> * (hog.signedBins ? 2.0F : 1.0F) / hog.bins;
  const cv::Point2f corner = viewport.toScreen({});
  const float zoom = viewport.zoom();
  DisplayStyle atThisZoom = style;
  atThisZoom.smooth = style.smooth && zoom > 0.7F && zoom < 6;
  return run("paint", workspace_.texture(target, {Format::RGBA8, viewport.area().size()}), layout, atThisZoom,
             {{"colourMap", colours_},
              {"left", corner.x},
              {"top", corner.y},
              {"zoom", zoom},
              {"low", style.range[0]},
              {"high", style.range[1] == style.range[0] ? style.range[0] + 1 : style.range[1]},
              {"firstAngle", hog.norm == HogNorm::PerCell ? 0 : binAngle / 2},
              {"binAngle", binAngle}});
}

void Painter::paint(const TextureLayout& layout, const DisplayStyle& style, const Viewport& viewport) {
  const Scope scope(deviceOf(context_));
  painted_ = paintInto("painted", layout, style, viewport).framebuffer().id();
  paintedIn_ = viewport;
}

void Painter::paintBefore(const TextureView& frame, const Viewport& viewport, int column) {
  const Scope scope(deviceOf(context_));
  const DisplayStyle style{.mode = isColour(frame.format) ? Mode::Colours : Mode::Plane, .smooth = true};
  engine::Texture& before = paintInto("before", TextureLayout(frame), style, viewport.forPicture(frame.size));
  const int height = before.size().height;
  glBlitNamedFramebuffer(before.framebuffer().id(), painted_, 0, 0, column, height, 0, 0, column, height,
                         GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void Painter::show(const Viewport& viewport, int windowHeight) const {
  if (painted_ == 0) return;
  const cv::Rect2f area = paintedIn_.area();
  const cv::Point first = viewport.toScreen(paintedIn_.toPicture(area.tl()));
  const cv::Point last = viewport.toScreen(paintedIn_.toPicture(area.br()));
  glBlitNamedFramebuffer(painted_, 0, 0, 0, cvRound(area.width), cvRound(area.height), first.x, windowHeight - last.y,
                         last.x, windowHeight - first.y, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

cv::Vec2f Painter::rangeOf(const TextureLayout& layout, const DisplayStyle& style) {
  const Scope scope(deviceOf(context_));
  // Enough blocks that none outlasts llvmpipe's limit on loops.
  const cv::Size blocks(layout.size.width / 32 + 1, layout.size.height / 32 + 1);
  std::vector<cv::Mat> ends;
  cv::split(context_.read(run("range", workspace_.texture("range", {Format::RG32F, blocks}), layout, style, {}).view()),
            ends);
  double low = 0;
  double high = 0;
  cv::minMaxLoc(ends[0], &low);
  cv::minMaxLoc(ends[1], nullptr, &high);
  return low <= high ? cv::Vec2f(low, high) : cv::Vec2f(0, 1);
}

std::string Painter::valuesAt(const TextureLayout& layout, const DisplayStyle& style, cv::Point place) {
  const Scope scope(deviceOf(context_));
  const int count = style.mode == Mode::Colours ? layout.planes : planesShown(layout, style);
  const cv::Mat1i words = context_.read(
      run("probe", workspace_.texture("probe", {Format::R32UI, {count, 1}}), layout, style, {{"place", place}}).view());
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
