#include <fragsight/shader_pipeline.hpp>

#include "passes/core/frame_queue.hpp"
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
        outputs_(std::make_shared<const Names>(recipe().outputsFor(options_.outputs))) {}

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
      return makePipeline(spec(), context(), next);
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
    return columns;
  }

  [[nodiscard]] bool usesHistory() const override { return recipe().usesHistory(); }
  void reset() override { runner_.reset(); }
  [[nodiscard]] std::string picture() const override { return recipe().resultNames().back(); }
  [[nodiscard]] Names textureNames() override { return recipe().textureNames(); }
  [[nodiscard]] TextureView texture(std::string_view name) override {
    return runner_.texture(recipe().textureIndex(name));
  }

  [[nodiscard]] const user::Recipe& recipe() const { return runner_.recipe(); }
  [[nodiscard]] const Names& outputs() const { return *outputs_; }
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
  };

  void start(const Frame& frame) override {
    queue_.push([&](auto& slot) {
      runner_.run(frame);
      auto& [each, done] = slot.list;
      while (each.size() < outputs_->size()) each.emplace_back(workspace().device());
      for (std::size_t i = 0; i < outputs_->size(); ++i) each[i].start(texture((*outputs_)[i]));
      done = engine::Fence(workspace().device());
      slot.plan = outputs_;
    });
  }

  bool finished() override { return queue_.oldest().list.done.passed(); }

  Result finish() override {
    auto& [readbacks, names] = queue_.pop();
    setPassTimes(queue_.passTimes());
    readbacks.done.wait();
    TexturesItem item{{}, passTimes()};
    for (std::size_t i = 0; const std::string& name : *names)
      item.textures.push_back({name, declared(name).format, readbacks.each[i++].finish().clone()});
    return Result(std::vector{std::move(item)});
  }

  ShaderSettings& options_;
  user::Runner runner_;
  FrameQueue<Names, Readbacks> queue_;
  std::shared_ptr<const Names> outputs_;
};

UserPipeline& asUser(Pipeline& pipeline) { return static_cast<UserPipeline&>(pipeline); }

ShaderPipeline::Textures texturesOf(const Result& result) {
  ShaderPipeline::Textures textures;
  for (const TextureValue& texture : result.items<TexturesItem>().front().textures)
    textures[texture.name] = texture.texels;
  return textures;
}

}  // namespace

std::unique_ptr<Pipeline> makeShaderPipeline(const Spec& spec, const Context& context, Settings settings) {
  return std::make_unique<UserPipeline>(spec, context, std::move(settings));
}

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
