#pragma once

#include "apps/viewer/inspector.hpp"

namespace fragsight::viewer {

enum class Sketch { Nothing, Line, Zone };

/// What the keys and the widgets both change, beside the session.
struct Switches {
  bool panel = true;
  bool overlays = true;
  bool help = false;
  bool split = false;       ///< Whether the frame shows beside what a shader makes of it.
  bool screenshot = false;  ///< Of the next redraw.
  Sketch sketching = Sketch::Nothing;
};

/// The keys from 1 on select the catalogue's pipelines. They end before 9, which zooms.
inline int pipelineKeyCount() { return std::min<int>(commands().size(), 8); }

/// The widgets: a column on the right, a bar under the picture, and the list of keys.
class Panel {
 public:
  Panel(Session& session, Inspector& inspector, Switches& switches)
      : session_(&session), inspector_(&inspector), switches_(&switches) {}

  /// What it leaves for the picture.
  [[nodiscard]] cv::Rect2f pictureArea(cv::Size window, float scale) const;
  void draw(cv::Size window, float scale);
  /// Whether a list is open or a number is being typed, so that keys and clicks are not the picture's.
  [[nodiscard]] static bool busy();

 private:
  void drawPipeline();
  void drawControl(const Control& control, int index);
  void drawCounting();
  void drawInspector();
  void drawStyle(const TextureLayout& layout);
  void drawCamera();
  void drawTimes();
  void drawTransport();

  Session* session_;
  Inspector* inspector_;
  Switches* switches_;
  std::optional<std::pair<int, double>> held_;  ///< A control that takes effect when it is let go, and its value.
};

}  // namespace fragsight::viewer
