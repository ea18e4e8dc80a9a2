#include "apps/viewer/analysis.hpp"

#include <algorithm>
#include <cmath>

#include <fragsight/shader_pipeline.hpp>

#include "apps/viewer/file_watch.hpp"
#include "engine/fail.hpp"
#include "passes/cnn/network.hpp"

namespace fragsight::viewer {
namespace {

constexpr double kLargestObject = 4000;

/// `field` gives the option within the choices.
template <typename Field>
Knob knobFor(const char* name, double value, double lowest, double highest, Field field) {
  return {name, value, lowest, highest, [field](Choices& choices, double to) { field(choices) = to; }};
}

Knob rebuilding(Knob knob, Knob::Type type = Knob::Type::Whole) {
  knob.type = type;
  knob.rebuilds = knob.logarithmic = true;
  return knob;
}

/// The knobs that the detectors of objects and of faces share. `options` gives theirs within the choices.
template <typename Options>
void addPyramidKnobs(std::vector<Knob>& knobs, const Choices& choices, Options options, float size, double step) {
  const auto& now = options(choices);
  const double smallest = now.minSize.value_or(size);
  const double largest = now.maxSize.value_or(std::max(kLargestObject, smallest));
  knobs.push_back(rebuilding(knobFor(
      "min size", smallest, std::ceil(size / 2),
      std::min(largest, 20.0 * size), [options](Choices & in) -> auto& { return options(in).minSize; })));
  knobs.push_back(rebuilding(knobFor(
      "max size", largest, std::ceil(smallest),
      kLargestObject, [options](Choices & in) -> auto& { return options(in).maxSize; })));
  knobs.push_back(rebuilding(knobFor(
                                 "scale step", now.scaleStep.value_or(step), 1.02,
                                 2, [options](Choices & in) -> auto& { return options(in).scaleStep; }),
                             Knob::Type::Real));
}

template <typename Options>
Options forViewing(Options options, const Choices& choices) {
  options.executor = choices.executor;
  options.timePasses = true;
  if constexpr (requires { options.cuda; }) options.cuda = choices.cuda;
  if constexpr (requires { options.framesInFlight; }) options.framesInFlight = 1;
  return options;
}

template <typename Pipeline>
class AnalysisBy : public Analysis {
 public:
  explicit AnalysisBy(Pipeline pipeline) : pipeline(std::move(pipeline)) {}

  [[nodiscard]] Executor executor() const override { return pipeline.executor(); }
  [[nodiscard]] const std::vector<PassTime>& passTimes() const override { return pipeline.passTimes(); }
  [[nodiscard]] std::vector<std::string> textureNames() const override { return pipeline.textureNames(); }
  [[nodiscard]] TextureView texture(const std::string& name) const override { return pipeline.texture(name); }

 protected:
  Pipeline pipeline;
};

constexpr auto kHog = [](auto& choices) -> auto& {
  return choices.kind == Kind::People ? choices.people : choices.detect;
};

class Objects : public AnalysisBy<Detector> {
 public:
  Objects(const Context& context, const Choices& choices)
      : AnalysisBy({context, *kHog(choices).model, forViewing(kHog(choices).options, choices)}) {}

  Findings run(const TextureView& frame) override { return {.detections = pipeline.detect(frame)}; }
  void tune(const Choices& choices) override { pipeline.setThreshold(*kHog(choices).options.threshold); }

  [[nodiscard]] std::vector<Knob> knobs(const Choices& choices) const override {
    const auto& [model, now] = kHog(choices);
    std::vector knobs{knobFor(
        "threshold", now.threshold.value_or(model->threshold), model->threshold - 2, model->threshold + 3,
        [](Choices & in) -> auto& { return kHog(in).options.threshold; })};
    addPyramidKnobs(
        knobs, choices, [](auto& in) -> auto& { return kHog(in).options; }, model->object.height, model->scaleStep);
    return knobs;
  }
};

class Faces : public AnalysisBy<FaceDetector> {
 public:
  Faces(const Context& context, const Choices& choices)
      : AnalysisBy({context, *choices.faceModel, forViewing(choices.faces, choices)}) {}

  Findings run(const TextureView& frame) override { return {.faces = pipeline.detect(frame)}; }
  void tune(const Choices& choices) override { pipeline.setThreshold(*choices.faces.threshold); }

  [[nodiscard]] std::vector<Knob> knobs(const Choices& choices) const override {
    const FaceNetwork& network = networkOf(*choices.faceModel);
    std::vector knobs{knobFor(
        "threshold", choices.faces.threshold.value_or(network.threshold), 0, 1,
        [](Choices & in) -> auto& { return in.faces.threshold; })};
    addPyramidKnobs(
        knobs, choices, [](auto& in) -> auto& { return in.faces; }, network.faceSize / std::sqrt(network.scaleStep),
        network.scaleStep);
    return knobs;
  }
};

class Limbs : public AnalysisBy<LimbFinder> {
 public:
  Limbs(const Context& context, const Choices& choices)
      : AnalysisBy(LimbFinder(context, forViewing(choices.limbs, choices))) {}

  Findings run(const TextureView& frame) override {
    const std::vector<Limb> limbs = pipeline.find(frame);
    return {.limbs = limbs, .limbInks = media::inksOf(limbs, frame.size)};
  }
  void tune(const Choices& choices) override { pipeline.setThreshold(choices.limbs.threshold); }

  [[nodiscard]] std::vector<Knob> knobs(const Choices& choices) const override {
    const LimbOptions& now = choices.limbs;
    const auto automatic = [](Choices& in, double on) { in.limbs.sizes.assign(on == 0 ? 1 : 0, {60, 20}); };
    std::vector knobs{
        knobFor(
            "threshold", now.threshold, 0, 1, [](Choices & in) -> auto& { return in.limbs.threshold; }),
        rebuilding(knobFor(
            "angles", now.angles, 2, 72, [](Choices & in) -> auto& { return in.limbs.angles; })),
        rebuilding(knobFor(
            "most limbs", *now.maxLimbs, 1, 1000, [](Choices & in) -> auto& { return in.limbs.maxLimbs; })),
        rebuilding({"sizes that suit the picture", now.sizes.empty() ? 1.0 : 0.0, 0, 1, automatic},
                   Knob::Type::Switch)};
    for (std::size_t i = 0; i < now.sizes.size(); ++i) {
      knobs.push_back(rebuilding(knobFor(
          "length", now.sizes[i].length, 4, 400, [i](Choices & in) -> auto& { return in.limbs.sizes[i].length; })));
      knobs.push_back(rebuilding(knobFor(
          "width", now.sizes[i].width, 2, 160, [i](Choices & in) -> auto& { return in.limbs.sizes[i].width; })));
    }
    return knobs;
  }
};

class Tracks : public AnalysisBy<Tracker> {
 public:
  Tracks(const Context& context, const Choices& choices)
      : AnalysisBy(Tracker(context, forViewing(choices.tracker, choices))) {}

  Findings run(const TextureView& frame) override { return {.tracks = pipeline.track(frame)}; }
  void tune(const Choices& choices) override { pipeline.setThreshold(choices.tracker.threshold); }
  Track follow(const TextureView& frame, const Quad& quad) override { return pipeline.add(frame, quad); }
  void forget(int id) override { pipeline.remove(id); }

  [[nodiscard]] std::vector<Knob> knobs(const Choices& choices) const override {
    return {knobFor(
        "threshold", choices.tracker.threshold, 0, 1, [](Choices & in) -> auto& { return in.tracker.threshold; })};
  }
};

class Scenes : public AnalysisBy<SceneClassifier> {
 public:
  Scenes(const Context& context, const Choices& choices)
      : AnalysisBy({context, *choices.sceneModel, forViewing(SceneOptions(), choices)}), model_(*choices.sceneModel) {}

  Findings run(const TextureView& frame) override {
    return {.scene = pipeline.classify(frame), .categories = model_.categories()};
  }

 private:
  SceneModel model_;
};

class UserShader : public AnalysisBy<ShaderPipeline> {
  using Values = std::map<std::string, double>;

 public:
  UserShader(const Context& context, Choices& choices)
      : AnalysisBy(load(context, choices, choices.parametersAccepted ? Values() : choices.parameters)),
        context_(context) {
    watch_.add(pipeline.files());
    choices.parameters = setWhatApplies(pipeline, choices.parameters);
    choices.parametersAccepted = true;
  }

  Findings run(const TextureView& frame) override {
    pipeline.run(frame);
    return {};
  }

  void tune(const Choices& choices) override {
    for (const auto& [name, value] : choices.parameters) pipeline.set(name, value);
  }

  [[nodiscard]] std::vector<Knob> knobs(const Choices& /*choices*/) const override {
    constexpr std::array kTypes{Knob::Type::Real, Knob::Type::Whole, Knob::Type::Switch};
    std::vector<Knob> knobs;
    for (const ShaderParameter& parameter : pipeline.parameters()) {
      knobs.push_back({.name = parameter.name,
                       .value = parameter.value,
                       .lowest = parameter.lowest,
                       .highest = parameter.highest,
                       .set = [name = parameter.name](Choices& in, double value) { in.parameters[name] = value; },
                       .type = kTypes[static_cast<int>(parameter.type)],
                       .help = parameter.description});
    }
    return knobs;
  }

  [[nodiscard]] std::string result() const override { return pipeline.resultNames().back(); }
  void cut() override { pipeline.reset(); }

  /// Some mistakes show only with a frame, so a new version runs one before the old is let go.
  bool refresh(Choices& choices, const std::optional<TextureView>& frame) override {
    if (!watch_.saved()) return false;
    std::optional<ShaderPipeline> next = loadAgain(choices);
    const Values kept = setWhatApplies(next ? *next : pipeline, choices.parameters);
    if (next) {
      watch_.add(next->files());
      if (frame) next->run(*frame);
      next->reset();
      pipeline = std::move(*next);
    }
    choices.parameters = kept;
    return true;
  }

 private:
  static ShaderPipeline load(const Context& context, const Choices& choices, const Values& parameters) {
    const ShaderOptions options{.parameters = parameters, .outputs = std::vector<std::string>()};
    return {context, choices.shader, forViewing(options, choices)};
  }

  /// Gives those that the file still has, and whose ranges still allow them.
  static Values setWhatApplies(ShaderPipeline& shader, Values values) {
    std::erase_if(values, [&](const auto& named) {
      try {
        shader.set(named.first, named.second);
        return false;
      } catch (const Error&) {
        return true;
      }
    });
    return values;
  }

  /// Nothing if the file loads only with the values in use, and so has been reloaded in place.
  std::optional<ShaderPipeline> loadAgain(const Choices& choices) {
    try {
      return load(context_, choices, {});
    } catch (const Error&) {
      // Even if this fails it notes the files that it looked for: the mistake may be in a new include.
      try {
        pipeline.reload();
      } catch (const Error&) {
        watch_.add(pipeline.files());
        throw;
      }
      watch_.add(pipeline.files());
      return std::nullopt;
    }
  }

  Context context_;
  FileWatch watch_;
};

}  // namespace

std::unique_ptr<Analysis> makeAnalysis(const Context& context, Choices& choices) {
  switch (choices.kind) {
    case Kind::People:
      if (!choices.people.model) choices.people.model = HogModel::people();
      return std::make_unique<Objects>(context, choices);
    case Kind::Detect:
      if (!choices.detect.model) fail(ErrorKind::Argument, "detect needs a HOG model; drop one on the window");
      return std::make_unique<Objects>(context, choices);
    case Kind::Faces:
      if (!choices.faceModel) choices.faceModel = FaceModel::standard();
      return std::make_unique<Faces>(context, choices);
    case Kind::Limbs:
      return std::make_unique<Limbs>(context, choices);
    case Kind::Track:
      return std::make_unique<Tracks>(context, choices);
    case Kind::Scenes:
      if (!choices.sceneModel) choices.sceneModel = SceneModel::standard();
      return std::make_unique<Scenes>(context, choices);
    case Kind::Shader:
      break;
  }
  if (choices.shader.empty()) fail(ErrorKind::Argument, "shader needs a pipeline; drop a .glsl file on the window");
  return std::make_unique<UserShader>(context, choices);
}

}  // namespace fragsight::viewer
