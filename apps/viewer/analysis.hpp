#pragma once

#include <functional>
#include <memory>

#include "apps/media/drawing.hpp"
#include "apps/viewer/settings.hpp"

namespace fragsight::viewer {

/// What a pipeline found in one frame.
struct Findings {
  std::vector<Detection> detections{};
  std::vector<Face> faces{};
  std::vector<Limb> limbs{};
  std::vector<media::Ink> limbInks{};
  std::vector<Track> tracks{};
  Scene scene{};
  std::vector<std::string> categories{};
};

/// A number that can be changed while a pipeline runs.
struct Knob {
  enum class Type { Real, Whole, Switch };

  std::string name;
  double value = 0;
  double lowest = 0;
  double highest = 0;
  std::function<void(Choices&, double)> set;
  Type type = Type::Real;
  bool rebuilds = false;  ///< Whether the pipeline must be made anew for it.
  bool logarithmic = false;
  std::string help{};
};

/// Any of the library's pipelines, as the window uses it.
class Analysis {
 public:
  virtual ~Analysis() = default;

  virtual Findings run(const TextureView& frame) = 0;

  [[nodiscard]] virtual std::vector<Knob> knobs(const Choices& /*choices*/) const { return {}; }
  /// Takes up the knobs that need no rebuilding.
  virtual void tune(const Choices& /*choices*/) {}

  [[nodiscard]] virtual Executor executor() const = 0;
  [[nodiscard]] virtual const std::vector<PassTime>& passTimes() const = 0;
  [[nodiscard]] virtual std::vector<std::string> textureNames() const = 0;
  [[nodiscard]] virtual TextureView texture(const std::string& name) const = 0;

  // The tracker only.
  virtual Track follow(const TextureView& /*frame*/, const Quad& /*quad*/) { return {}; }
  virtual void forget(int /*id*/) {}

  // A user's pipeline only.
  /// The texture that is shown in the frame's place.
  [[nodiscard]] virtual std::string result() const { return {}; }
  /// The next frame does not follow the last.
  virtual void cut() {}
  /// Takes up its files if they were saved, and says whether it did. Throws, and goes on as it was, if they are wrong.
  virtual bool refresh(Choices& /*choices*/, const std::optional<TextureView>& /*frame*/) { return false; }
};

/// Throws for an option that is out of range, or a missing model or file.
std::unique_ptr<Analysis> makeAnalysis(const Context& context, Choices& choices);

}  // namespace fragsight::viewer
