#include "engine/texel_copy.hpp"
#include "passes/nn/spec.hpp"
#include "passes/user/findings.hpp"

namespace fragsight::user {
namespace {

std::unique_ptr<Pipeline> makeStagePipeline(const Context& context, Executor executor, const StageRecipe& stage) {
  Settings settings = stage.settings;
  const Option& option = *stage.spec->find("executor");
  option.set(settings, option.choices.at(static_cast<std::size_t>(executor)));
  return makePipeline(*stage.spec, context, std::move(settings));
}

/// A pipeline that finds things. Its last steps are on the host, so this waits for it.
class FindingStep : public Step {
 public:
  FindingStep(const Context& context, Executor executor, const StepRecipe& step)
      : step_(step), pipeline_(makeStagePipeline(context, executor, step.stage)) {}

  void run(FrameState& state, int /*repeats*/) override {
    const Frame frame(state.view(step_.inputs.front()), {state.time});
    const Spec& spec = pipeline_->spec();
    const bool tracks = spec.history == Spec::History::Objects;
    // A tracker cannot go back, so a frame that is run again keeps its result.
    if (tracks && state.frameIndex == 0) {
      startTracking(frame);
    } else if (!tracks || !state.again) {
      result_ = std::make_shared<const Result>(pipeline_->run(frame));
    }
    StageValue value{step_.name, &spec.schema, result_};
    const std::vector<ShaderItem> items = itemsOf(value);
    value.count = items.size();
    state.textures[step_.target]->assign(Format::RGBA32F, listTexels(items, step_.count));
    state.results.push_back({std::move(value), &spec, frame.size()});
  }

  [[nodiscard]] Names notes() const override {
    Names notes = pipeline_->notes();
    for (std::string& note : notes) {
      if (note.find("--") != std::string::npos) note += " (in a stage, //!set takes a flag's place)";
    }
    return notes;
  }

 private:
  void startTracking(const Frame& frame) {
    if (std::exchange(used_, true))
      pipeline_ = makePipeline(pipeline_->spec(), pipeline_->context(), pipeline_->settings());
    for (const cv::Rect2f& box : step_.stage.boxes)
      result_ = std::make_shared<const Result>(pipeline_->add(frame, quadOf(box)));
  }

  const StepRecipe& step_;
  std::unique_ptr<Pipeline> pipeline_;
  std::shared_ptr<const Result> result_;
  bool used_ = false;
};

/// Its tensors stay on the device.
class NetworkStep : public Step {
 public:
  NetworkStep(const Context& context, Executor executor, const StepRecipe& step)
      : step_(step),
        options_(std::any_cast<const NetworkSettings&>(step.stage.settings)),
        tensors_(tensorNames()),
        workspace_(context, {.executor = executor}),
        inference_(workspace_, chosenPart(), options_) {}

  void run(FrameState& state, int /*repeats*/) override {
    const TextureView& picture = state.view(step_.inputs.front());
    inference_.run(picture, std::array{nn::PictureSource::Region{picture.size, {{}, cv::Size2f(picture.size)}}},
                   inference_.sizeFor(picture.size), nullptr);
    for (int texture = step_.target; const std::string& name : tensors_) {
      const TextureView& tensor = inference_.texture(name).view();
      engine::copyTexels(tensor, state.textures[texture++]->reshape({tensor.format, tensor.size}), {});
    }
  }

 private:
  [[nodiscard]] Names tensorNames() const {
    Names names{options_.model.value().outputs().at(0).name};
    names.reserve(step_.levels);
    for (const StageRecipe::Line& tensor : step_.stage.tensors) names.push_back(tensor.value);
    return names;
  }

  [[nodiscard]] NetworkModel chosenPart() const {
    const std::set distinct(tensors_.begin(), tensors_.end());
    const NetworkModel part = options_.model.value().withOutputs({distinct.begin(), distinct.end()});
    std::ignore = nn::PictureInput(part);
    return part;
  }

  const StepRecipe& step_;
  const NetworkSettings& options_;
  Names tensors_;
  engine::Workspace workspace_;
  nn::Inference inference_;
};

/// Another file's last texture.
class ShaderStep : public Step {
 public:
  ShaderStep(const Context& context, Executor executor, const StepRecipe& step)
      : step_(step),
        pipeline_(makeStagePipeline(context, executor, step.stage)),
        workspace_(context, {.executor = executor}),
        copy_(workspace_, "copy", "user/frame.glsl", engine::Defines().flag("FOLDED", false)) {}

  void run(FrameState& state, int /*repeats*/) override {
    if (state.again) pipeline_->rewind();
    if (state.frameIndex == 0) pipeline_->reset();
    pipeline_->run(Frame(state.view(step_.inputs.front()), {state.time}));
    const TextureView last = pipeline_->texture(pipeline_->picture());
    copy_.run(state.textures[step_.target]->reshape({Format::RGBA32F, last.size}),
              {{"frame", last}, {"bottomUp", false}, {"isColour", isColour(last.format)}});
  }

 private:
  const StepRecipe& step_;
  std::unique_ptr<Pipeline> pipeline_;
  engine::Workspace workspace_;
  engine::Pass copy_;
};

}  // namespace

std::unique_ptr<Step> makeStageStep(const Context& context, Executor executor, const StepRecipe& step) {
  if (step.stage.spec->source) return std::make_unique<ShaderStep>(context, executor, step);
  if (step.stage.givesTextures()) return std::make_unique<NetworkStep>(context, executor, step);
  return std::make_unique<FindingStep>(context, executor, step);
}

}  // namespace fragsight::user
