#include "apps/viewer/window.hpp"

#include "engine/gl.hpp"
// After GLEW, which must come before any other GL header.
#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <cstdlib>
#include <opencv2/core.hpp>
#include <utility>

#include "apps/viewer/embedded.hpp"
#include "engine/fail.hpp"

namespace fragsight::viewer {
namespace {

using Type = Event::Type;

const char* glfwProblem() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description == nullptr ? "no reason given" : description;
}

void setColours(ImGuiStyle& style) {
  const auto set = [&](std::initializer_list<ImGuiCol> parts, ImU32 colour) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImColor(colour);
  };
  ImGui::StyleColorsDark(&style);
  set({ImGuiCol_Text}, IM_COL32(228, 231, 236, 255));
  set({ImGuiCol_TextDisabled}, IM_COL32(140, 147, 160, 255));
  set({ImGuiCol_WindowBg, ImGuiCol_ScrollbarBg}, IM_COL32(26, 28, 33, 255));
  set({ImGuiCol_PopupBg}, IM_COL32(34, 37, 44, 255));
  set({ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Separator}, IM_COL32(45, 49, 58, 255));
  set({ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered},
      IM_COL32(60, 66, 78, 255));
  set({ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_SliderGrab},
      IM_COL32(44, 110, 190, 255));
  set({ImGuiCol_SliderGrabActive, ImGuiCol_CheckMark}, IM_COL32(90, 160, 245, 255));
}

/// Text is rasterised anew for each scale, and so stays sharp.
void applyScale(float scale) {
  ImGuiStyle style;
  setColours(style);
  style.WindowPadding = {12, 10};
  style.FramePadding = {7, 3};
  style.ItemSpacing = {6, 5};
  style.WindowBorderSize = 0;
  style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
  style.ScrollbarSize = 10;
  style.ScaleAllSizes(scale);
  ImGui::GetStyle() = style;

  // Latin, Greek, Cyrillic and punctuation.
  static constexpr std::array<ImWchar, 7> kLetters{0x20, 0x52F, 0x1E00, 0x1EFF, 0x2010, 0x2030, 0};
  const std::string_view font = *embeddedFile("font.ttf");
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.OversampleH = 1;
  config.PixelSnapH = true;
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
  atlas.AddFontFromMemoryTTF(const_cast<char*>(font.data()), static_cast<int>(font.size()), std::round(18 * scale),
                             &config, kLetters.data());
  ImGui_ImplOpenGL3_DestroyDeviceObjects();
  ImGui_ImplOpenGL3_CreateDeviceObjects();
}

/// A key that is held down goes on stepping, but does not go on switching something on and off.
bool bearsRepeating(const Event& event) {
  if (event.type == Event::Type::Key) return event.code >= GLFW_KEY_RIGHT && event.code <= GLFW_KEY_PAGE_DOWN;
  return event.type != Event::Type::Character ||
         std::u32string_view(U"[]+=-iIpP").find(event.code) != std::u32string_view::npos;
}

}  // namespace

Window::Library::Library() {
  if (glfwInit() == GLFW_TRUE) return;
  fail(ErrorKind::Device, "there is no display for a window ({}); run it on a desktop, or without `view` use --draw",
       glfwProblem());
}

Window::Library::~Library() { glfwTerminate(); }

Window::Window(cv::Size size, std::optional<float> scale) : chosenScale_(scale) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  for (const int unused : {GLFW_DEPTH_BITS, GLFW_STENCIL_BITS, GLFW_VISIBLE}) glfwWindowHint(unused, 0);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, scale ? GLFW_FALSE : GLFW_TRUE);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "fragsight");
  // A driver that cannot tell of a GPU's reset refuses the first request.
  for (const int robustness : {GLFW_LOSE_CONTEXT_ON_RESET, GLFW_NO_ROBUSTNESS}) {
    glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, robustness);
    if (handle_ == nullptr) handle_ = glfwCreateWindow(size.width, size.height, "fragsight", nullptr, nullptr);
  }
  if (handle_ == nullptr) {
    fail(ErrorKind::Device,
         "the display gives no window with OpenGL 4.5 ({}); update the driver, or set LIBGL_ALWAYS_SOFTWARE=1",
         glfwProblem());
  }
  glfwMakeContextCurrent(handle_);
  glfwSwapInterval(1);
  listen();
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplGlfw_InitForOpenGL(handle_, true);  // Its callbacks call ours.
  ImGui_ImplOpenGL3_Init("#version 450");
  followPointer();
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

void Window::post(GLFWwindow* handle, std::optional<Event> event) {
  Window& window = *static_cast<Window*>(glfwGetWindowUserPointer(handle));
  window.touched_ = true;
  if (!event || (window.repeating_ && !bearsRepeating(*event))) return;
  if (event->type == Type::Move) window.cursor_ = event->cursor * window.pixelsPerUnit();
  event->cursor = window.cursor_;
  window.events_.push_back(std::move(*event));
}

void Window::listen() {
  glfwSetWindowUserPointer(handle_, this);
  glfwSetCharCallback(handle_, [](GLFWwindow* from, unsigned letter) {
    post(from, Event{Type::Character, static_cast<int>(letter)});
  });
  glfwSetKeyCallback(handle_, [](GLFWwindow* from, int key, int /*scanCode*/, int action, int modifiers) {
    // GLFW reports a key before its character.
    static_cast<Window*>(glfwGetWindowUserPointer(from))->repeating_ = action == GLFW_REPEAT;
    post(from, action == GLFW_RELEASE ? std::nullopt
                                      : std::optional(Event{Type::Key, key, (modifiers & GLFW_MOD_SHIFT) != 0}));
  });
  glfwSetMouseButtonCallback(handle_, [](GLFWwindow* from, int button, int action, int modifiers) {
    post(from, Event{action == GLFW_PRESS ? Type::Press : Type::Release, button, (modifiers & GLFW_MOD_SHIFT) != 0});
  });
  glfwSetScrollCallback(handle_, [](GLFWwindow* from, double /*x*/, double y) {
    post(from, Event{.type = Type::Scroll, .scroll = static_cast<float>(y)});
  });
  glfwSetDropCallback(handle_, [](GLFWwindow* from, int count, const char** paths) {
    post(from, Event{.type = Type::Drop, .files = {paths, paths + count}});
  });
  glfwSetCursorEnterCallback(handle_, [](GLFWwindow* from, int /*entered*/) { post(from, {}); });
  glfwSetFramebufferSizeCallback(handle_, [](GLFWwindow* from, int /*width*/, int /*height*/) { post(from, {}); });
  glfwSetWindowRefreshCallback(handle_, [](GLFWwindow* from) { post(from, {}); });
}

// ImGui's own callback would give it the pointer in the window's units, and all here is laid out in pixels.
void Window::followPointer() {
  glfwSetCursorPosCallback(handle_, [](GLFWwindow* from, double x, double y) {
    post(from, Event{.type = Type::Move, .cursor = cv::Point2d(x, y)});
    static_cast<Window*>(glfwGetWindowUserPointer(from))->placePointer();
  });
}

void Window::placePointer() const {
#if IMGUI_VERSION_NUM >= 18700
  // From this version on, input is a queue of events, which would overwrite a position that was merely set.
  ImGui::GetIO().AddMousePosEvent(cursor_.x, cursor_.y);
#else
  ImGui::GetIO().MousePos = {cursor_.x, cursor_.y};
#endif
}

void Window::show() { glfwShowWindow(handle_); }
void Window::close() { glfwSetWindowShouldClose(handle_, GLFW_TRUE); }
bool Window::closed() const { return glfwWindowShouldClose(handle_) == GLFW_TRUE; }
void Window::wake() { glfwPostEmptyEvent(); }
std::vector<Event> Window::takeEvents() { return std::exchange(events_, {}); }

void Window::setTitle(const std::string& title) {
  if (title_ != title) glfwSetWindowTitle(handle_, title.c_str());
  title_ = title;
}

void Window::toggleFullScreen() {
  auto& [x, y, width, height] = windowed_;
  if (glfwGetWindowMonitor(handle_) != nullptr) return glfwSetWindowMonitor(handle_, nullptr, x, y, width, height, 0);
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  if (monitor == nullptr) return;
  glfwGetWindowPos(handle_, &x, &y);
  glfwGetWindowSize(handle_, &width, &height);
  const GLFWvidmode& mode = *glfwGetVideoMode(monitor);
  glfwSetWindowMonitor(handle_, monitor, 0, 0, mode.width, mode.height, mode.refreshRate);
}

bool Window::wait(double seconds) {
  if (seconds > 0) {
    glfwWaitEventsTimeout(seconds);
  } else {
    glfwPollEvents();
  }
  return std::exchange(touched_, false);
}

cv::Size Window::size() const {
  cv::Size size;
  glfwGetFramebufferSize(handle_, &size.width, &size.height);
  return size;
}

float Window::pixelsPerUnit() const {
  int width = 0;
  glfwGetWindowSize(handle_, &width, nullptr);
  return width > 0 ? static_cast<float>(size().width) / static_cast<float>(width) : 1;
}

void Window::begin() {
  float screenScale = 1;
  glfwGetWindowContentScale(handle_, &screenScale, nullptr);
  const float scale = chosenScale_.value_or(screenScale);
  if (scale_ != scale) applyScale(scale);
  scale_ = scale;
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGuiIO& io = ImGui::GetIO();
  const cv::Size2f pixels = size();
  io.DisplaySize = {pixels.width, pixels.height};
  io.DisplayFramebufferScale = {1, 1};
  const bool held = glfwGetMouseButton(handle_, GLFW_MOUSE_BUTTON_LEFT) == GLFW_PRESS;
  if (held || glfwGetWindowAttrib(handle_, GLFW_HOVERED) == GLFW_TRUE) placePointer();
  ImGui::NewFrame();
  glBindFramebuffer(GL_FRAMEBUFFER, 0);  // A pass may have been under way.
  glClearColor(0.055F, 0.06F, 0.07F, 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

void Window::render() {
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

cv::Mat Window::pixels() const {
  cv::Mat picture(size(), CV_8UC3);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, picture.cols, picture.rows, GL_BGR, GL_UNSIGNED_BYTE, picture.data);
  cv::flip(picture, picture, 0);
  return picture;
}

void Window::present() {
  glfwSwapBuffers(handle_);
  glFinish();
}

}  // namespace fragsight::viewer
