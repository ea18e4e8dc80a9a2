// A GLFW program runs its own ping-pong pass and two detectors on one of its textures. Its window shows the people and
// faces sharp and boxed, and the rest blurred.
//
//   own_context PICTURE.pgm [FRAMES [SCREENSHOT.ppm]]
#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>

#include <algorithm>
#include <array>
#include <climits>
#include <iostream>

#include <fragsight/detector.hpp>
#include <fragsight/face_detector.hpp>
#include <fragsight/pass.hpp>

#include "read_picture.hpp"

using namespace fragsight;

namespace {

constexpr int kMaxBoxes = 32;
constexpr int kBlurSteps = 4;

// Each step averages four bilinear samples, further apart than in the step before.
constexpr const char* kBlur = R"(
  uniform sampler2D source;
  uniform float reach;
  vec4 tap(ivec2 p, vec2 offset) { return texture(source, (vec2(p) + 0.5 + reach * offset) / vec2(targetSize)); }
  vec4 pass(ivec2 p) {
    return (tap(p, vec2(-1, -1)) + tap(p, vec2(1, -1)) + tap(p, vec2(-1, 1)) + tap(p, vec2(1, 1))) / 4.0;
  })";

constexpr const char* kCompose = R"(
  uniform sampler2D sharp, blurred;
  uniform int count;
  uniform vec4 boxes[MAX_BOXES];  // Left, top, right and bottom.
  uniform vec3 colours[MAX_BOXES];
  vec4 pass(ivec2 p) {
    vec2 at = vec2(p.x, targetSize.y - 1 - p.y) + 0.5;  // Boxes count from the top, and GL's rows from the bottom.
    float grey = texelFetch(blurred, p, 0).r;
    for (int i = 0; i < count; ++i) {
      vec2 margins = min(at - boxes[i].xy, boxes[i].zw - at);
      float depth = min(margins.x, margins.y);
      if (depth >= 0.0 && depth < 2.0) return vec4(colours[i], 1);
      if (depth >= 2.0) grey = texelFetch(sharp, p, 0).r;
    }
    return vec4(vec3(grey), 1);
  })";

/// A window whose OpenGL 4.5 context is current while it lives.
class Window {
 public:
  explicit Window(cv::Size size) : size_(size) {
    if (glfwInit() != GLFW_TRUE) throw std::runtime_error("there is no display");
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    window_ = glfwCreateWindow(size.width, size.height, "fragsight in a GLFW program", nullptr, nullptr);
    if (window_ == nullptr) throw std::runtime_error("the display has no OpenGL 4.5");
    glfwMakeContextCurrent(window_);
    glfwSwapInterval(1);
    glCreateFramebuffers(1, &framebuffer_);
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() { glfwTerminate(); }

  [[nodiscard]] bool isOpen() const { return glfwWindowShouldClose(window_) == GLFW_FALSE; }

  void draw(GLuint texture) {
    glfwGetFramebufferSize(window_, &drawn_.width, &drawn_.height);
    glNamedFramebufferTexture(framebuffer_, GL_COLOR_ATTACHMENT0, texture, 0);
    glBlitNamedFramebuffer(framebuffer_, 0, 0, 0, size_.width, size_.height, 0, 0, drawn_.width, drawn_.height,
                           GL_COLOR_BUFFER_BIT, GL_LINEAR);
  }

  void save(const std::string& path) const {
    cv::Mat pixels(drawn_, CV_8UC3);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, pixels.cols, pixels.rows, GL_RGB, GL_UNSIGNED_BYTE, pixels.data);
    cv::flip(pixels, pixels, 0);
    std::ofstream file(path, std::ios::binary);
    file << "P6 " << pixels.cols << ' ' << pixels.rows << " 255\n";
    if (!file.write(pixels.ptr<char>(), pixels.dataend - pixels.data)) throw std::runtime_error("cannot write " + path);
  }

  void present() {
    glfwSwapBuffers(window_);
    glfwPollEvents();
  }

 private:
  GLFWwindow* window_ = nullptr;
  GLuint framebuffer_ = 0;
  cv::Size size_;
  cv::Size drawn_;
};

/// Stands for the program's renderer, which leaves its scene in a texture with the bottom row first.
GLuint renderScene(const cv::Mat& picture) {
  cv::Mat flipped;
  cv::flip(picture, flipped, 0);
  GLuint texture = 0;
  glCreateTextures(GL_TEXTURE_2D, 1, &texture);
  glTextureStorage2D(texture, 1, GL_R8, picture.cols, picture.rows);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glTextureSubImage2D(texture, 0, 0, 0, picture.cols, picture.rows, GL_RED, GL_UNSIGNED_BYTE, flipped.data);
  return texture;
}

struct Boxes {
  void add(const cv::Rect2f& box, const glm::vec3& colour) {
    if (count == kMaxBoxes) return;
    edges[count] = {box.x, box.y, box.br().x, box.br().y};
    colours[count] = colour;
    ++count;
  }

  int count = 0;
  std::array<glm::vec4, kMaxBoxes> edges{};
  std::array<glm::vec3, kMaxBoxes> colours{};
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 4) throw std::runtime_error("usage: own_context PICTURE.pgm [FRAMES [SCREENSHOT.ppm]]");
  const cv::Mat picture = readPicture(argv[1]);
  const int frames = argc > 2 ? std::stoi(argv[2]) : INT_MAX;
  Window window(picture.size());  // It comes first, so that its context outlives fragsight's objects.
  const GLuint sceneTexture = renderScene(picture);

  const Context context = Context::adopt();
  TextureView scene = context.wrap(sceneTexture);
  scene.bottomUp = true;

  Detector personDetector(context, HogModel::people());
  FaceDetector faceDetector(context, FaceModel::standard());
  Pass blur(context, {.text = kBlur, .file = "blur"});
  Pass compose(context, {.text = kCompose, .file = "compose", .defines = {{"MAX_BOXES", std::to_string(kMaxBoxes)}}});
  PingPong blurred(context, Format::R16, scene.size);
  Texture shown(context, Format::RGBA8, scene.size);

  std::vector<Detection> people;
  std::vector<Face> faces;
  for (int frame = 1; frame <= frames && window.isOpen(); ++frame) {
    {
      const Context::Scope scope(context);  // The program's GL state is saved here, and put back at the brace.
      personDetector.submit(scene);
      faceDetector.submit(scene);
      for (int step = 0; step < kBlurSteps; ++step) {
        const TextureView source = step == 0 ? scene : blurred.front().view();
        blur.run(blurred.back(), {{"source", source, TextureFilter::Linear}, {"reach", step + 0.5}});
        blurred.swap();
      }
      people = personDetector.collect();
      faces = faceDetector.collect();

      Boxes boxes;
      for (const Detection& person : people) boxes.add(person.box, {0, 1, 0});
      for (const Face& face : faces) boxes.add(face.box, {1, 0, 1});
      compose.run(shown, {{"sharp", scene},
                          {"blurred", blurred.front()},
                          {"count", boxes.count},
                          {"boxes", boxes.edges},
                          {"colours", boxes.colours}});
    }
    window.draw(shown.view().id);
    if (frame == frames && argc > 3) window.save(argv[3]);
    window.present();
  }
  if (glGetError() != GL_NO_ERROR) throw std::runtime_error("OpenGL reported an error");
  std::cout << "people: " << people.size() << "\nfaces: " << faces.size() << '\n';
} catch (const std::exception& error) {
  std::cerr << "own_context: " << error.what() << '\n';
  return 1;
}
