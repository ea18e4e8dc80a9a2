#pragma once

#include "apps/viewer/viewport.hpp"
#include "passes/core/frame_texture.hpp"
#include "passes/core/texture_layout.hpp"

namespace fragsight::viewer {

enum class ColourMap { Viridis, Inferno, Turbo, Grey };
inline constexpr std::array kColourMapNames{"viridis", "inferno", "turbo", "grey"};

/// A row of 256, in RGBA.
cv::Mat4b coloursOf(ColourMap map);

/// How a texture's numbers become colours.
struct DisplayStyle {
  enum class Mode { Plane, Colours, Strokes };

  Mode mode = Mode::Plane;
  int plane = 0;
  ColourMap map = ColourMap::Grey;
  cv::Vec2f range{0, 1};
  bool smooth = false;  ///< Whether pixels blend when they are enlarged a little.
};

/// The viewer's own work on the GPU: it holds the frame, and shows any texture without reading it back.
class Painter {
 public:
  Painter(const Context& context, Executor executor);

  /// Valid until the next.
  TextureView upload(const cv::Mat& image);

  /// Paints the viewport's area, for `show`.
  void paint(const TextureLayout& layout, const DisplayStyle& style, const Viewport& viewport);
  /// Paints the frame over that, up to a column of the window.
  void paintBefore(const TextureView& frame, const Viewport& viewport, int column);
  /// Puts what was painted in the window, moved and zoomed as the viewport has been since. It runs no pass.
  void show(const Viewport& viewport, int windowHeight) const;
  /// The least and the greatest of the values that are shown.
  cv::Vec2f rangeOf(const TextureLayout& layout, const DisplayStyle& style);
  /// The values that are shown at a place, as text.
  std::string valuesAt(const TextureLayout& layout, const DisplayStyle& style, cv::Point place);

 private:
  engine::Texture& paintInto(const char* target, const TextureLayout& layout, const DisplayStyle& style,
                             const Viewport& viewport);
  engine::Texture& run(const std::string& name, engine::Texture& target, const TextureLayout& layout,
                       const DisplayStyle& style, engine::Arguments own);

  Context context_;
  engine::Workspace workspace_;
  FrameUploader uploader_;
  engine::Texture colours_;
  std::optional<ColourMap> map_;
  unsigned painted_ = 0;  ///< This is the framebuffer of the last painting.
  Viewport paintedIn_;
  std::map<std::vector<std::string>, engine::Pass> passes_;  ///< By their defines.
};

}  // namespace fragsight::viewer
