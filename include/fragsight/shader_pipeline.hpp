#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/context.hpp>

namespace fragsight {

/// What a `//!param` line declares. A bool is 0 or 1.
struct ShaderParameter {
  enum class Type { Float, Int, Bool };

  std::string name;
  Type type = Type::Float;
  double value = 0;  ///< For frames submitted from now on.
  double defaultValue = 0;
  double lowest = 0;  ///< This and the next are the type's own limits where the file gives no range.
  double highest = 0;
  std::string description{};  ///< The comment at the end of its line.
};

struct ShaderOptions {
  Executor executor = Executor::Auto;
  /// In place of the file's defaults.
  std::map<std::string, double> parameters{};
  /// The textures that come back to the host. By default the file's last one; an empty list leaves all on the GPU.
  std::optional<std::vector<std::string>> outputs{};
  int framesInFlight = 3;
  bool timePasses = false;
};

/// Runs a GLSL file of several passes, as docs/shaders.md describes it. A mistake in the file is an `Error` whose
/// message starts with the file and line. Frames may differ in size, up to the device's largest texture.
class ShaderPipeline {
 public:
  /// By name. Each is as `Context::read` gives it, so its channels are in the shader's order: red first.
  using Textures = std::map<std::string, cv::Mat>;

  /// Reads and compiles the file, and throws for every mistake that shows without a frame.
  ShaderPipeline(const Context& context, const std::filesystem::path& file, const ShaderOptions& options = {});
  ShaderPipeline(ShaderPipeline&& other) noexcept;
  ShaderPipeline& operator=(ShaderPipeline&& other) noexcept;
  ~ShaderPipeline();

  /// `image` is grey, BGR or BGRA, 8-bit or CV_32F; shaders see RGBA. Requires that no frame is in flight.
  Textures run(const cv::Mat& image);
  /// `texture` is grey, RGB or RGBA, and not one of this pipeline's own.
  Textures run(const TextureView& texture);

  /// Starts a frame and returns; the image may then be changed. Requires `inFlight() < framesInFlight`.
  void submit(const cv::Mat& image);
  void submit(const TextureView& texture);
  /// Waits for the oldest frame in flight.
  Textures collect();
  [[nodiscard]] int inFlight() const;

  /// In the file's order.
  [[nodiscard]] const std::vector<ShaderParameter>& parameters() const;
  /// For frames submitted from now on. Throws unless the value suits the parameter's type and range.
  void set(std::string_view parameter, double value);

  /// The names that `collect` gives.
  [[nodiscard]] const std::vector<std::string>& outputs() const;
  /// For frames submitted from now on.
  void setOutputs(const std::vector<std::string>& names);

  /// Whether a frame's result depends on those before it.
  [[nodiscard]] bool usesHistory() const;
  /// Makes the next frame a first one, as a change of size does. Call it between one video and the next.
  void reset();

  /// The files to watch for changes: the pipeline, its includes and lookups, and whatever a failed `reload` looked for.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  /// Reads the files again, and resets. Values and outputs that were chosen stay wherever they still apply. If it
  /// throws, the pipeline goes on as it was. Requires that no frame is in flight.
  void reload();

  /// Never `Auto`.
  [[nodiscard]] Executor executor() const;
  /// The passes and stages, in the order in which they run.
  [[nodiscard]] std::vector<std::string> passNames() const;
  /// Of the frame collected last, a pass's repeats added up. Empty without `timePasses`.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const;

  /// The textures that the passes and stages make, in the order in which they do.
  [[nodiscard]] std::vector<std::string> resultNames() const;
  /// "frame", the lookups, and then those.
  [[nodiscard]] std::vector<std::string> textureNames() const;
  /// Of the frame submitted last. Valid until the next frame is submitted.
  [[nodiscard]] TextureView texture(std::string_view name) const;
  /// Known before any frame; but "frame" is RGBA32F, not RGBA8, when the image is of floats.
  [[nodiscard]] Format format(std::string_view name) const;
  /// Where the texture is declared, as "file:line".
  [[nodiscard]] std::string place(std::string_view name) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
