#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/pipeline_base.hpp>

namespace fragsight {

/// What a `//!param` line or a uniform declares. A bool is 0 or 1. A vector, a matrix or an array is a parameter for
/// each of its numbers, named `tint[0]`, `tint[1]` and so on.
struct ShaderParameter {
  enum class Type { Float, Int, Bool };

  std::string name;
  Type type = Type::Float;
  double value = 0;           ///< This value holds for frames submitted from now on.
  double defaultValue = 0;    ///< The file gives this value.
  double lowest = 0;          ///< The range starts here, or at the type's own limit if the file gives none.
  double highest = 0;         ///< The range ends here, or at the type's own limit if the file gives none.
  std::string description{};  ///< The description is the comment at the end of the line.
};

/// The options of a `ShaderPipeline`.
struct ShaderOptions {
  /// This chooses how the passes are run.
  Executor executor = Executor::Auto;
  /// These values take the place of the file's defaults.
  std::map<std::string, double> parameters{};
  /// These textures come back to the host. By default the file's last one does; an empty list leaves all on the GPU.
  std::optional<std::vector<std::string>> outputs{};
  /// This many frames may be submitted before one must be collected, from 1 to 64.
  int framesInFlight = 3;
  /// If this is true, `passTimes` gives each pass's time.
  bool timePasses = false;
};

/// Says how a plain, Shadertoy or ISF shader reads between a picture's pixels. `Auto` is its dialect's default.
enum class ShaderFilter { Auto, Nearest, Linear, Mipmap };

/// Says how a plain, Shadertoy or ISF shader reads beyond a picture's edge. `Auto` is its dialect's default.
enum class ShaderWrap { Auto, Clamp, Repeat, Mirror };

/// One thing that a list or a stage of a pipeline has found, in the pixels of its input.
struct ShaderItem {
  cv::Rect2f box;  ///< A point's box has no size, and a scene has no box.
  float score = 0;
  int classId = 0;      ///< This is the number of a network's class, or a tracked object's id.
  std::string label{};  ///< This is the name of a network's class, or a scene's category.
};

/// Runs a GLSL file of several passes, as docs/shaders.md describes it, or a plain, Shadertoy or ISF shader. A mistake
/// in the file is an `Error` whose message starts with the file and line. Frames may differ in size, up to the device's
/// largest texture.
class FRAGSIGHT_EXPORT ShaderPipeline : public PipelineBase {
 public:
  /// A frame's outputs, by name. Each is as `Context::read` gives it, so its channels are in the shader's order: red
  /// first.
  using Textures = std::map<std::string, cv::Mat>;

  /// Reads and compiles the file, and throws for every mistake that shows without a frame.
  ShaderPipeline(const Context& context, const std::filesystem::path& file, const ShaderOptions& options = {});

  /// Runs the passes on a grey, BGR or BGRA image of 8 or 16 bits or floats, and returns the outputs. The shaders see
  /// RGBA. Requires that no frame is in flight.
  Textures run(const cv::Mat& image);
  /// Runs the passes on a grey, RGB or RGBA texture that is not one of this pipeline's own.
  Textures run(const TextureView& texture);
  /// Runs the passes on a frame that other pipelines may share.
  Textures run(const Frame& frame);
  /// Waits for the oldest frame in flight, and returns its outputs.
  Textures collect();

  /// Returns the parameters in the file's order.
  [[nodiscard]] const std::vector<ShaderParameter>& parameters() const;
  /// Sets a parameter for frames submitted from now on. Throws unless the value suits its type and range.
  void set(std::string_view parameter, double value);
  /// Sets all the numbers of a vector, a matrix or an array, or throws and sets none. A matrix goes column by column.
  void setValues(std::string_view parameter, const std::vector<double>& values);

  /// Gives a further input a copy of an image, of any kind that `run` takes, for frames submitted from now on.
  void bind(std::string_view input, const cv::Mat& image);
  /// Gives a further input a texture, which is read with each frame and must live as long as it is bound.
  void bind(std::string_view input, const TextureView& texture);
  /// Puts the mouse at a place, in pixels from the picture's top-left corner, with its button down or up.
  void setMouse(cv::Point2f position, bool down = true);
  /// Chooses how a plain, Shadertoy or ISF shader samples its pictures.
  void setSampling(ShaderFilter filter, ShaderWrap wrap);

  /// Returns what a list or a stage found in the frame that was collected last. Throws if none has that name.
  [[nodiscard]] std::vector<ShaderItem> items(std::string_view stage) const;

  /// Returns the names of the textures that `collect` gives.
  [[nodiscard]] const std::vector<std::string>& outputs() const;
  /// Chooses the textures that come back, for frames submitted from now on.
  void setOutputs(const std::vector<std::string>& names);

  /// Returns whether a frame's result depends on those before it.
  [[nodiscard]] bool usesHistory() const;
  /// Makes the next frame a first one, as a change of size does. Call it between one video and the next.
  void reset();

  /// Reads the files again, and resets. Values and outputs that were chosen stay wherever they still apply. If it
  /// throws, the pipeline goes on as it was. Requires that no frame is in flight.
  void reload();
  /// Returns the files to watch for changes: the pipeline, its includes and lookups, and whatever a failed `reload`
  /// looked for.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

  /// Returns the names of the passes and stages, in the order in which they run. `passTimes` adds up a pass's repeats.
  [[nodiscard]] std::vector<std::string> passNames() const;
  /// Returns the names of the textures that the passes and stages make, in the order in which they do. `textureNames`
  /// has "frame" and the lookups before them.
  [[nodiscard]] std::vector<std::string> resultNames() const;
  /// Returns a texture's format, even before any frame. But "frame" is RGBA32F, not RGBA8, unless the picture has 8
  /// bits.
  [[nodiscard]] Format format(std::string_view name) const;
  /// Returns where a texture is declared, as "file:line".
  [[nodiscard]] std::string place(std::string_view name) const;
};

}  // namespace fragsight
