#include <fragsight/shader_pipeline.hpp>

#include "passes/core/frame_queue.hpp"
#include "passes/user/dialects/dialects.hpp"
#include "passes/user/findings.hpp"
#include "passes/user/parameters.hpp"
#include "passes/user/runner.hpp"
#include "passes/user/spec.hpp"

namespace fragsight {
namespace {

/// A runner with frames in flight, whose outputs come back to the host.
class UserPipeline : public Pipeline {
 public:
  UserPipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings)),
        options_(own<ShaderSettings>()),
        runner_(workspace(), *options_.recipe, options_),
        queue_(workspace(), depth(), [] { return Readbacks(); }),
        outputs_(std::make_shared<const Names>(recipe().outputsFor(options_.outputs))) {
    setSampling(options_.filter, options_.wrap);
    if (!options_.mouse) return;
    const cv::Point2f centre = cv::Point2f(cv::Size2f(*options_.mouse)) + cv::Point2f(0.5F, 0.5F);
    live().mouse = live().dragged = Mouse{centre, centre};
  }

  void setSampling(ShaderFilter filter, ShaderWrap wrap) {
    live().filter = options_.filter = filter;
    live().wrap = options_.wrap = wrap;
  }

  void setMouse(const Mouse& mouse) override {
    live().mouse = mouse;
    if (mouse.down) live().dragged = mouse;
  }

  [[nodiscard]] std::vector<FurtherInput> furtherInputs() const override {
    std::vector<FurtherInput> inputs;
    for (const std::string& name : recipe().furtherInputNames()) inputs.push_back({name, !recipe().fragment});
    return inputs;
  }

  void bind(std::string_view name, const Frame& frame) override {
    const engine::Device::Scope scope(workspace().device());
    runner_.bind(name, frame);
  }

  void set(std::string_view name, double value) override {
    runner_.set(name, value);
    options_.parameters[std::string(name)] = value;
  }

  void setOutputs(const Names& names) {
    outputs_ = std::make_shared<const Names>(recipe().outputsFor(names));
    options_.outputs = names;
  }

  /// If this throws, `sought` has gained the files that the new version names.
  std::unique_ptr<Pipeline> reloaded() {
    requireNoneInFlight("reload");
    Settings next = settings();
    try {
      spec().source->reread(next);
      std::unique_ptr<Pipeline> pipeline = makePipeline(spec(), context(), next);
      static_cast<UserPipeline&>(*pipeline).live() = live();
      return pipeline;
    } catch (const Error&) {
      options_.sought.merge(std::any_cast<ShaderSettings&>(next).sought);
      throw;
    }
  }

  [[nodiscard]] std::vector<Column> namedColumns() const override {
    std::vector<Column> columns;
    for (const std::string& name : *outputs_) {
      const std::size_t channels = CV_MAT_CN(engine::traitsOf(declared(name).format).matType);
      for (std::size_t channel = 0; channel < channels; ++channel)
        columns.push_back({name + '_' + "rgba"[channel], "textures", name, channel});
    }
    for (const std::string& name : options_.timePasses ? recipe().passNames() : Names())
      columns.push_back({name + "_ms", "milliseconds", name});
    for (const user::TextureRecipe& texture : recipe().textures) {
      if (isList(texture)) columns.push_back({texture.name + "_count", "stages", texture.name});
    }
    return columns;
  }

  [[nodiscard]] bool usesHistory() const override { return recipe().usesHistory(); }
  [[nodiscard]] bool usesTime() const override { return recipe().needsTime; }
  [[nodiscard]] bool usesMouse() const override { return recipe().needsMouse; }
  [[nodiscard]] bool takesFullDepth() const override { return true; }
  void reset() override { runner_.reset(); }
  void rewind() override { runner_.rewind(); }

  [[nodiscard]] Names notes() const override {
    Names notes = runner_.notes();
    if (recipe().fragment) std::ranges::move(user::unsetUniformsNote(recipe(), options_), std::back_inserter(notes));
    return notes;
  }

  [[nodiscard]] std::string picture() const override {
    const Names last = recipe().outputsFor({});
    return last.empty() ? "" : last.front();
  }
  [[nodiscard]] Names textureNames() override { return recipe().textureNames(); }
  [[nodiscard]] TextureView texture(std::string_view name) override {
    return runner_.texture(recipe().textureIndex(name));
  }

  [[nodiscard]] const user::Recipe& recipe() const { return runner_.recipe(); }
  [[nodiscard]] const Names& outputs() const { return *outputs_; }
  [[nodiscard]] user::LiveSettings& live() { return runner_.live(); }
  /// Of the frame that was collected last.
  [[nodiscard]] const std::vector<user::StageResult>& stageResults() const { return stageResults_; }
  [[nodiscard]] const user::TextureRecipe& declared(std::string_view name) const {
    return recipe().textures[recipe().textureIndex(name)];
  }

 protected:
  void check(const Frame& frame) const override { runner_.check(frame); }

 private:
  /// One frame's outputs on their way to the host.
  struct Readbacks {
    std::vector<engine::Readback> each;
    engine::Fence done;
    std::vector<user::StageResult> stages;
  };

  static bool isList(const user::TextureRecipe& texture) { return texture.role == user::TextureRecipe::Role::List; }

  void start(const Frame& frame) override {
    queue_.push([&](auto& slot) {
      runner_.run(frame, options_.at + frame.info().time);
      auto& [each, done, stages] = slot.list;
      stages = runner_.results();
      Names wanted = *outputs_;
      for (const user::StageResult& stage : stages) {
        if (stage.spec == nullptr) wanted.push_back(stage.value.name);
      }
      while (each.size() < wanted.size()) each.emplace_back(workspace().device());
      for (std::size_t i = 0; i < wanted.size(); ++i) each[i].start(texture(wanted[i]));
      done = engine::Fence(workspace().device());
      slot.plan = outputs_;
    });
  }

  bool finished() override { return queue_.oldest().list.done.passed(); }

  Result finish() override {
    auto& [readbacks, names] = queue_.pop();
    setPassTimes(queue_.passTimes());
    readbacks.done.wait();
    ShaderFrameItem item{{{}, passTimes()}, std::move(readbacks.stages)};
    auto next = readbacks.each.begin();
    for (const std::string& name : *names) {
      const user::TextureRecipe& made = declared(name);
      const cv::Mat texels = next++->finish();
      item.textures.push_back({name, made.format, (isList(made) ? user::usedRows(texels) : texels).clone()});
    }
    for (user::StageResult& stage : item.stages) {
      if (stage.spec != nullptr) continue;
      declared(stage.value.name)
          .place.answerFor([&] { user::takePoints(next++->finish(), stage.value); }, ErrorKind::Argument);
    }
    stageResults_ = item.stages;
    return Result(std::vector{std::move(item)});
  }

  ShaderSettings& options_;
  user::Runner runner_;
  FrameQueue<Names, Readbacks> queue_;
  std::shared_ptr<const Names> outputs_;
  std::vector<user::StageResult> stageResults_;
};

UserPipeline& asUser(Pipeline& pipeline) { return static_cast<UserPipeline&>(pipeline); }

ShaderPipeline::Textures texturesOf(const Result& result) {
  ShaderPipeline::Textures textures;
  for (const TextureValue& texture : result.items<ShaderFrameItem>().front().textures)
    textures[texture.name] = texture.texels;
  return textures;
}

}  // namespace

std::unique_ptr<Pipeline> makeShaderPipeline(const Spec& spec, const Context& context, Settings settings) {
  return std::make_unique<UserPipeline>(spec, context, std::move(settings));
}

user::LiveSettings& liveSettingsOf(Pipeline& pipeline) { return asUser(pipeline).live(); }

ShaderPipeline::ShaderPipeline(const Context& context, const std::filesystem::path& file, const ShaderOptions& options)
    : PipelineBase(makePipeline(shaderSpec(), context, ShaderSettings{options, file})) {}

ShaderPipeline::Textures ShaderPipeline::run(const cv::Mat& image) { return run(exclusiveFrame(image)); }
ShaderPipeline::Textures ShaderPipeline::run(const TextureView& texture) { return run(Frame(texture)); }
ShaderPipeline::Textures ShaderPipeline::run(const Frame& frame) { return texturesOf(pipeline().run(frame)); }
ShaderPipeline::Textures ShaderPipeline::collect() { return texturesOf(pipeline().collect()); }
const std::vector<ShaderParameter>& ShaderPipeline::parameters() const {
  return asUser(pipeline()).recipe().parameters;
}
void ShaderPipeline::set(std::string_view parameter, double value) { pipeline().set(parameter, value); }

void ShaderPipeline::setValues(std::string_view parameter, const std::vector<double>& values) {
  const NamedNumbers assignments = user::assignmentsFor(std::string(parameter), values);
  std::vector<ShaderParameter> trial = parameters();
  for (const auto& [name, value] : assignments) user::setParameter(asUser(pipeline()).recipe(), trial, name, value);
  for (const auto& [name, value] : assignments) set(name, value);
}

void ShaderPipeline::bind(std::string_view input, const cv::Mat& image) {
  pipeline().bind(input, exclusiveFrame(image.clone()));
}
void ShaderPipeline::bind(std::string_view input, const TextureView& texture) {
  pipeline().bind(input, Frame(texture));
}

void ShaderPipeline::setMouse(cv::Point2f position, bool down) {
  pipeline().setMouse(movedMouse(asUser(pipeline()).live().mouse, position, down));
}

void ShaderPipeline::setSampling(ShaderFilter filter, ShaderWrap wrap) { asUser(pipeline()).setSampling(filter, wrap); }

std::vector<ShaderItem> ShaderPipeline::items(std::string_view stage) const {
  Names names;
  for (const user::StageResult& result : asUser(pipeline()).stageResults()) {
    if (result.value.name == stage) return user::itemsOf(result.value);
    names.push_back(result.value.name);
  }
  fail(ErrorKind::Argument, "the frame collected last has no list or stage '{}'; {}", stage,
       user::suggestion(stage, names));
}

const Names& ShaderPipeline::outputs() const { return asUser(pipeline()).outputs(); }
void ShaderPipeline::setOutputs(const Names& names) { asUser(pipeline()).setOutputs(names); }
bool ShaderPipeline::usesHistory() const { return pipeline().usesHistory(); }
void ShaderPipeline::reset() { pipeline().reset(); }
void ShaderPipeline::reload() { replace(asUser(pipeline()).reloaded()); }
Names ShaderPipeline::passNames() const { return asUser(pipeline()).recipe().passNames(); }
Names ShaderPipeline::resultNames() const { return asUser(pipeline()).recipe().resultNames(); }
Format ShaderPipeline::format(std::string_view name) const { return asUser(pipeline()).declared(name).format; }
std::string ShaderPipeline::place(std::string_view name) const {
  return asUser(pipeline()).declared(name).place.text();
}
std::vector<std::filesystem::path> ShaderPipeline::files() const {
  return shaderSpec().source->files(pipeline().settings());
}

}  // namespace fragsight
