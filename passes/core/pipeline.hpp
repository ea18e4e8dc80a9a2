#pragma once

#include <span>

#include <fragsight/tracker.hpp>

#include "engine/workspace.hpp"
#include "passes/core/frame.hpp"
#include "passes/core/spec.hpp"

// This folder holds what every pipeline is made of. A `Frame` is a picture that pipelines share. A `Pipeline` takes
// frames and gives a `Result` for each. A `Spec` describes a pipeline's options, its result's fields, its drawing and
// its textures. The front ends know only these and passes/catalog.hpp. docs/architecture.md shows how to add one.
namespace fragsight {

class YuvConverter;

/// The smallest that a search goes. It is empty for a pipeline that takes pictures of any size.
struct SearchFloor {
  double objectSize = 0;  ///< This is the `--min-size` in force.
  cv::Size picture{};     ///< Nothing can be found in a picture that is narrower or lower than this.
};

/// The mouse, in pixels from the picture's top-left corner.
struct Mouse {
  cv::Point2f position;
  cv::Point2f pressedAt;  ///< The button last went down here.
  bool down = true;
};

/// The mouse after a move, a press or a release.
inline Mouse movedMouse(const std::optional<Mouse>& before, cv::Point2f position, bool down) {
  const bool pressedNow = !before || (down && !before->down);
  return {position, pressedNow ? position : before->pressedAt, down};
}

/// A picture that a pipeline reads beside the frame.
struct FurtherInput {
  std::string name;
  bool required = true;  ///< Otherwise the frame stands in for it until it is bound.
};

/// Takes frames, and gives their results in the same order. It serves one thread at a time, and opens its own scopes.
class Pipeline {
 public:
  virtual ~Pipeline();
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  /// Does the work on an exclusive frame that needs no GPU, on any thread. `submit` gives the same result without it.
  [[nodiscard]] virtual Frame prepare(const Frame& frame) const { return frame; }
  /// The same for a video's planes, which must fit in a texture.
  [[nodiscard]] Frame preparePlanes(const YuvImage& image, const FrameInfo& info) const;
  /// If it does not, a video's luma is all that it needs.
  [[nodiscard]] virtual bool needsColour() const { return true; }
  /// Whether it takes pictures of 16 bits or floats, and their alpha.
  [[nodiscard]] virtual bool takesFullDepth() const { return false; }
  /// Whether it takes planes that are in CUDA's memory as they are.
  [[nodiscard]] virtual bool takesPlanesOnDevice() const { return false; }
  /// Brings those of the frames that are in CUDA's memory to GL, with one switch. `submit` would make one for each.
  void stage(std::span<const Frame> frames);
  /// A frame of planes as a texture, until the next such is converted. Any other frame stays as it is.
  Frame converted(const Frame& frame);
  /// Starts a frame, whose pixels may then be changed. If it throws, the frames in flight are as they were.
  void submit(const Frame& frame);
  /// Whether a frame is in flight, and `collect` need not wait for the GPU to finish it.
  [[nodiscard]] bool ready();
  /// Waits for the oldest frame in flight.
  Result collect();
  /// Submits a frame and collects it. Requires that none is in flight.
  Result run(const Frame& frame);
  std::vector<Result> runAll(std::span<const Frame> frames);
  /// This is for `Spec::takesBoxes`. It gives an item for each box, in the place of those that it would find itself.
  virtual Result runInBoxes(const Frame& frame, std::span<const cv::Rect2f> boxes);

  /// How many frames may be in flight.
  [[nodiscard]] int depth() const { return depth_; }
  [[nodiscard]] int inFlight() const { return inFlight_; }
  void requireNoneInFlight(std::string_view call) const;

  /// Changes a live option or a parameter, for frames submitted from now on.
  virtual void set(std::string_view name, double value) { spec_->set(settings_, name, value); }

  [[nodiscard]] virtual std::vector<FurtherInput> furtherInputs() const { return {}; }
  /// Gives one of those a picture, for frames submitted from now on. The pipeline keeps the frame.
  virtual void bind(std::string_view name, const Frame& frame);
  /// Whether the same picture gives another result at another `FrameInfo::time`.
  [[nodiscard]] virtual bool usesTime() const { return false; }
  [[nodiscard]] virtual bool usesMouse() const { return false; }
  virtual void setMouse(const Mouse& /*mouse*/) {}

  [[nodiscard]] virtual bool usesHistory() const { return false; }
  /// Says that the next frame takes the place of the last, and so has the same history.
  virtual void rewind() {}
  /// Says that the next frame does not follow the last.
  virtual void reset() {}
  /// These are for `Spec::History::Objects`. Each gives all the objects, of which a new one is the last.
  virtual Result add(const Frame& frame, const Quad& quad);
  virtual Result remove(int id);

  /// What the boxes hold, unless the user says otherwise.
  [[nodiscard]] virtual std::vector<ObjectClass> classes() const { return {{0, spec_->schema.objects}}; }
  /// What it has assumed about its model, which the user should be told.
  [[nodiscard]] virtual Names notes() const { return {}; }
  [[nodiscard]] virtual SearchFloor searchFloor() const { return {}; }
  /// The CSV columns whose names come from the model or the source.
  [[nodiscard]] virtual std::vector<Column> namedColumns() const { return {}; }
  /// The texture that the viewer shows in the frame's place, if there is one.
  [[nodiscard]] virtual std::string picture() const { return {}; }

  [[nodiscard]] const Spec& spec() const { return *spec_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const Context& context() const { return workspace_.context(); }
  [[nodiscard]] Executor executor() const { return workspace_.executor(); }
  [[nodiscard]] virtual bool usesCuda() const { return false; }
  /// Whether a large GPU runs it faster than many cores decode video.
  [[nodiscard]] virtual bool outrunsDecoding() const { return usesCuda(); }
  /// The times of the frame that was collected last.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const { return passTimes_; }
  /// The intermediate textures of the frame that was submitted last.
  [[nodiscard]] virtual std::vector<std::string> textureNames();
  [[nodiscard]] virtual TextureView texture(std::string_view name);
  [[nodiscard]] virtual TextureLayout layoutOf(std::string_view name);

 protected:
  /// `depth` counts only if the spec has no option for it.
  Pipeline(const Spec& spec, const Context& context, Settings settings, int depth = 1);

  /// Throws unless the pipeline can take the frame. It is called inside a scope.
  virtual void check(const Frame& frame) const;

  [[nodiscard]] engine::Workspace& workspace() { return workspace_; }
  /// The reference stays valid, and shows what `set` changes.
  template <typename Own>
  [[nodiscard]] Own& own() {
    return std::any_cast<Own&>(settings_);
  }
  void setPassTimes(std::vector<PassTime> times) { passTimes_ = std::move(times); }

 private:
  // A pipeline overrides these. Each is called inside a scope, and only when it is that call's turn.
  virtual void start(const Frame& frame) = 0;
  [[nodiscard]] virtual bool finished() { return true; }
  virtual Result finish() = 0;
  /// The frames are images. By default it runs them one by one.
  virtual std::vector<Result> runTogether(std::span<const Frame> frames);

  /// Fills the workspace's textures for the last frame, if that went past GL. It opens its own scope.
  virtual void renderTextures() {}

  [[nodiscard]] bool staysInCuda(const Frame& frame) const;
  YuvConverter& converter();

  const Spec* spec_;
  Settings settings_;
  engine::Workspace workspace_;
  std::unique_ptr<YuvConverter> converter_;
  int depth_;
  int inFlight_ = 0;
  std::vector<PassTime> passTimes_;
};

/// A `Spec::make` for that class of pipeline.
template <typename Kind>
std::unique_ptr<Pipeline> construct(const Spec& spec, const Context& context, Settings settings) {
  return std::make_unique<Kind>(spec, context, std::move(settings));
}

/// Reads the source unless the settings hold it. Throws if an option is out of range. Requires settings with a model.
std::unique_ptr<Pipeline> makePipeline(const Spec& spec, const Context& context, Settings settings);

}  // namespace fragsight
