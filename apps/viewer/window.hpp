#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

struct GLFWwindow;

namespace fragsight::viewer {

/// Dear ImGui sees only the state at each redraw, and behind a slow pipeline would lose quick keys and drags.
struct Event {
  enum class Type { Character, Key, Press, Release, Move, Scroll, Drop };

  Type type;
  int code = 0;  ///< The character, or GLFW's key or button.
  bool shift = false;
  float scroll = 0;
  std::vector<std::string> files{};
  cv::Point2f cursor{};
};

/// A window with a current OpenGL 4.5 context and Dear ImGui, hidden until `show`. It measures in the screen's pixels.
class Window {
 public:
  Window(cv::Size size, std::optional<float> scale);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  void show();
  void setTitle(const std::string& title);
  void toggleFullScreen();
  void close();
  [[nodiscard]] bool closed() const;

  /// Returns at an event, at `wake`, or after so many seconds. Says whether the window needs drawing.
  bool wait(double seconds);
  static void wake();
  std::vector<Event> takeEvents();

  /// Clears the window, and starts Dear ImGui's frame.
  void begin();
  /// Draws the widgets.
  static void render();
  /// What has been drawn, in BGR.
  [[nodiscard]] cv::Mat pixels() const;
  /// Returns when it is on the screen, so that no frame ever waits in the driver.
  void present();

  [[nodiscard]] cv::Size size() const;
  [[nodiscard]] float scale() const { return scale_; }

 private:
  struct Library {
    Library();
    ~Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
  };

  static void post(GLFWwindow* handle, std::optional<Event> event);
  void listen();
  void followPointer();
  void placePointer() const;
  [[nodiscard]] float pixelsPerUnit() const;

  Library library_;
  GLFWwindow* handle_ = nullptr;
  std::optional<float> chosenScale_;
  float scale_ = 0;
  std::string title_;
  cv::Rect windowed_;
  cv::Point2f cursor_;
  std::vector<Event> events_;
  bool touched_ = true;
  bool repeating_ = false;
};

}  // namespace fragsight::viewer
