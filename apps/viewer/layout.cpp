#include "apps/viewer/layout.hpp"

#include "engine/gl.hpp"
#include "passes/hog/layout.hpp"
#include "passes/pyramid/pyramid.hpp"

namespace fragsight::viewer {
namespace {

void unpack(Layout& layout, Packing packing, cv::Size size, int planes, const char* note) {
  layout = {.texture = layout.texture, .packing = packing, .size = size, .planes = planes, .note = note};
}

void unpackHog(Layout& layout, const std::string& name, const HogGeometry& geometry) {
  const cv::Size size = layout.size;
  if (name == "gradients") {
    unpack(layout, Packing::HogGradients, {size.height * geometry.stride.width, size.width}, 2,
           "Each pixel's gradient: its magnitude, as a part of the greatest possible, and its bin.");
  } else if (name == "features") {
    unpack(layout, Packing::HogFeatures, size, geometry.depth(), "Normalised cells. Strokes run along the edges.");
  } else if (name == "histograms") {
    layout.note = "Each cell's votes. Strokes run along the edges.";
  } else if (name == "scores") {
    layout.note = "The SVM's margin for each window, at its top-left corner.";
  }
  layout.hog = geometry;
  layout.strokes = name == "features" || name == "histograms";
}

void unpackLimbs(Layout& layout, const std::string& name) {
  const int layers = std::max(layout.texture.layers, 1);
  if (name == "ranks" || name == "row_maxima") {
    unpack(layout, Packing::Ranks, layout.size, 4 * layers, "Limb scores, a plane for each mask; negative if dark.");
  } else if (name.find("spectr") != std::string::npos || name.starts_with("fft_")) {
    unpack(layout, Packing::Spectra, layout.size, 2 * layers, "log10(1 + magnitude), with frequency 0 in the middle.");
  } else if (name == "responses") {
    layout.note = "Each colour's response to each edge mask.";
  }
}

}  // namespace

Layout plainLayout(const TextureView& texture) {
  const engine::FormatTraits& traits = engine::traitsOf(texture.format);
  const int channels = CV_MAT_CN(traits.matType);
  return {.texture = texture,
          .size = texture.size,
          .channels = channels,
          .planes = channels * std::max(texture.layers, 1),
          .colours = channels > 1 && texture.layers == 0,
          .white = CV_MAT_DEPTH(traits.matType) == CV_8U ? 1.0F : 0.0F};
}

Layout layoutOf(const TextureView& texture, const std::string& name, const Choices& choices) {
  Layout layout = plainLayout(texture);
  const cv::Size size = texture.size;
  if (choices.kind == Kind::Shader) return layout;
  if (name == "pyramid" || name == "octaves") {
    if (name == "pyramid") {
      unpack(layout, Packing::Pyramid, {size.width * kPixelsPerTexel, size.height}, texture.layers,
             "Every scale of the picture, packed into one atlas.");
    } else {
      unpack(layout, Packing::Octaves, size * 2, texture.layers,
             "The picture and its halvings, in rows of the texture's own length.");
    }
    layout.colours = texture.layers == 3;
    layout.white = 255;
  } else if (choices.kind == Kind::People || choices.kind == Kind::Detect) {
    unpackHog(layout, name, (choices.kind == Kind::People ? choices.people : choices.detect).model->geometry);
  } else if (choices.kind == Kind::Limbs) {
    unpackLimbs(layout, name);
  } else if (name.starts_with("layer")) {
    unpack(layout, Packing::CnnMaps, texture.layers > 0 ? size * 2 : size, 8,
           "The layer's maps, in groups of eight that lie one below the other.");
  } else if (name == "logits") {
    layout.note = "How much each window looks like a face.";
  } else if (name == "gradients") {
    unpack(layout, Packing::SceneGradients, size, 2, "Each pixel's gradient: its magnitude, and its bin of 32.");
  } else {
    layout.colours = false;
  }
  return layout;
}

}  // namespace fragsight::viewer
