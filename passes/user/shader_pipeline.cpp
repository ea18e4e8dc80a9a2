#include <fragsight/shader_pipeline.hpp>

#include <algorithm>
#include <set>

#include "passes/common/frame_queue.hpp"
#include "passes/user/code_checks.hpp"
#include "passes/user/runner.hpp"

namespace fragsight {
namespace {

namespace fs = std::filesystem;
using Scope = engine::Device::Scope;

/// Notes in `files` each one that it looks for.
user::Recipe readRecipe(const fs::path& file, std::set<fs::path>& files) {
  std::map<std::string, std::optional<std::string>> texts;
  const auto includes = [&](const std::string& path) {
    files.insert(path);
    std::error_code missing;
    if (!texts.contains(path))
      texts[path] = fs::exists(path, missing) ? std::optional(user::readTypedFile(path)) : std::nullopt;
    return texts[path];
  };
  files.insert(file);
  user::Recipe recipe = user::parseRecipe(file, user::readTypedFile(file), includes);
  for (const user::TextureRecipe& texture : recipe.textures) {
    if (!texture.lookup.empty()) files.insert(texture.lookup);
  }
  return recipe;
}

/// One frame's outputs on their way to the host.
struct Deliveries {
  std::vector<engine::Readback> readbacks;
  engine::Fence done;
};

}  // namespace

class ShaderPipeline::Impl {
 public:
  using Names = std::vector<std::string>;

  Impl(const Context& context, fs::path file, ShaderOptions options, user::Recipe recipe, std::set<fs::path> files)
      : context_(context),
        file_(std::move(file)),
        options_(std::move(options)),
        files_(std::move(files)),
        runner_(context, std::move(recipe), options_),
        queue_(runner_.workspace(), options_.framesInFlight, [] { return Deliveries(); }) {
    const user::StepRecipe& last = this->recipe().steps.back();
    choose(options_.outputs.value_or(Names{this->recipe().textures[last.target + last.levels - 1].name}));
  }

  template <typename Input>
  void submit(const Input& input) {
    const Scope scope(deviceOf(context_));
    queue_.push([&](auto& slot) {
      runner_.run(input);
      auto& [readbacks, done] = slot.list;
      while (readbacks.size() < outputs_->size()) readbacks.emplace_back(deviceOf(context_));
      for (auto readback = readbacks.begin(); const std::string& name : *outputs_) (readback++)->start(texture(name));
      done = engine::Fence(deviceOf(context_));
      slot.plan = outputs_;
    });
  }

  Textures collect() {
    const Scope scope(deviceOf(context_));
    auto& [deliveries, names] = queue_.pop();
    deliveries.done.wait();
    Textures textures;
    for (auto readback = deliveries.readbacks.begin(); const std::string& name : *names)
      textures[name] = (readback++)->finish().clone();
    return textures;
  }

  template <typename Input>
  Textures run(const Input& input) {
    const Scope scope(deviceOf(context_));
    queue_.requireEmpty("run");
    submit(input);
    return collect();
  }

  void set(std::string_view parameter, double value) {
    runner_.set(parameter, value);
    options_.parameters[std::string(parameter)] = value;
  }

  void setOutputs(const Names& names) {
    choose(names);
    options_.outputs = names;
  }

  std::unique_ptr<Impl> reloaded() {
    queue_.requireEmpty("reload");
    std::set<fs::path> files;
    try {
      user::Recipe recipe = readRecipe(file_, files);
      ShaderOptions options = optionsThatSuit(recipe);
      return std::make_unique<Impl>(context_, file_, std::move(options), std::move(recipe), files);
    } catch (const Error&) {
      files_.merge(files);
      throw;
    }
  }

  [[nodiscard]] const user::TextureRecipe& declared(std::string_view name) const {
    return recipe().textures[recipe().textureIndex(name)];
  }
  [[nodiscard]] const TextureView& texture(std::string_view name) const {
    return runner_.texture(recipe().textureIndex(name));
  }
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const user::Recipe& recipe() const { return runner_.recipe(); }
  [[nodiscard]] user::Runner& runner() { return runner_; }
  [[nodiscard]] const FrameQueue<Names, Deliveries>& queue() const { return queue_; }
  [[nodiscard]] const Names& outputs() const { return *outputs_; }
  [[nodiscard]] const std::set<fs::path>& files() const { return files_; }

 private:
  void choose(const Names& names) {
    Names distinct;
    for (const std::string& name : names) {
      if (std::ranges::find(distinct, name) == distinct.end()) distinct.push_back(declared(name).name);
    }
    outputs_ = std::make_shared<const Names>(std::move(distinct));
  }

  [[nodiscard]] ShaderOptions optionsThatSuit(const user::Recipe& recipe) const {
    ShaderOptions options = options_;
    std::vector<ShaderParameter> trial = recipe.parameters;
    std::erase_if(options.parameters, [&](const auto& chosen) {
      try {
        user::setParameter(trial, chosen.first, chosen.second);
        return false;
      } catch (const Error&) {
        return true;
      }
    });
    if (!options.outputs) return options;
    std::erase_if(*options.outputs, [&](const std::string& name) {
      return std::ranges::find(recipe.textures, name, &user::TextureRecipe::name) == recipe.textures.end();
    });
    return options;
  }

  Context context_;
  fs::path file_;
  ShaderOptions options_;  ///< With what has been chosen since.
  std::set<fs::path> files_;
  user::Runner runner_;
  FrameQueue<Names, Deliveries> queue_;
  std::shared_ptr<const Names> outputs_;
};

ShaderPipeline::ShaderPipeline(const Context& context, const fs::path& file, const ShaderOptions& options) {
  requireRange("the number of frames in flight", options.framesInFlight, 1, 64);
  std::set<fs::path> files;
  user::Recipe recipe = readRecipe(file, files);
  const Scope scope(deviceOf(context));
  impl_ = std::make_unique<Impl>(context, file, options, std::move(recipe), std::move(files));
}

ShaderPipeline::ShaderPipeline(ShaderPipeline&&) noexcept = default;
ShaderPipeline& ShaderPipeline::operator=(ShaderPipeline&&) noexcept = default;
ShaderPipeline::~ShaderPipeline() = default;

ShaderPipeline::Textures ShaderPipeline::run(const cv::Mat& image) { return impl_->run(image); }
ShaderPipeline::Textures ShaderPipeline::run(const TextureView& texture) { return impl_->run(texture); }
void ShaderPipeline::submit(const cv::Mat& image) { impl_->submit(image); }
void ShaderPipeline::submit(const TextureView& texture) { impl_->submit(texture); }
ShaderPipeline::Textures ShaderPipeline::collect() { return impl_->collect(); }
int ShaderPipeline::inFlight() const { return impl_->queue().size(); }
const std::vector<ShaderParameter>& ShaderPipeline::parameters() const { return impl_->recipe().parameters; }
void ShaderPipeline::set(std::string_view parameter, double value) { impl_->set(parameter, value); }
const std::vector<std::string>& ShaderPipeline::outputs() const { return impl_->outputs(); }
void ShaderPipeline::setOutputs(const std::vector<std::string>& names) { impl_->setOutputs(names); }
void ShaderPipeline::reset() { impl_->runner().reset(); }
std::vector<fs::path> ShaderPipeline::files() const { return {impl_->files().begin(), impl_->files().end()}; }
Executor ShaderPipeline::executor() const { return impl_->runner().workspace().executor(); }
const std::vector<PassTime>& ShaderPipeline::passTimes() const { return impl_->queue().passTimes(); }
TextureView ShaderPipeline::texture(std::string_view name) const { return impl_->texture(name); }
Format ShaderPipeline::format(std::string_view name) const { return impl_->declared(name).format; }
std::string ShaderPipeline::place(std::string_view name) const { return impl_->declared(name).place.text(); }

bool ShaderPipeline::usesHistory() const {
  const user::Recipe& recipe = impl_->recipe();
  const auto countsFrames = [](const engine::SourceLines& code) { return user::mentions(code, "frameIndex"); };
  return std::ranges::any_of(recipe.textures, &user::TextureRecipe::remembered) || countsFrames(recipe.sharedCode) ||
         std::ranges::any_of(recipe.steps, countsFrames, &user::StepRecipe::code);
}

void ShaderPipeline::reload() {
  const Context context = impl_->context();
  const Scope scope(deviceOf(context));
  impl_ = impl_->reloaded();
}

std::vector<std::string> ShaderPipeline::passNames() const {
  std::vector<std::string> names;
  for (const int index : impl_->recipe().order) names.push_back(impl_->recipe().steps[index].name);
  return names;
}

std::vector<std::string> ShaderPipeline::textureNames() const {
  std::vector<std::string> names;
  for (const user::TextureRecipe& texture : impl_->recipe().textures) {
    if (texture.step < 0) names.push_back(texture.name);
  }
  std::ranges::move(resultNames(), std::back_inserter(names));
  return names;
}

std::vector<std::string> ShaderPipeline::resultNames() const {
  const user::Recipe& recipe = impl_->recipe();
  std::vector<std::string> names;
  for (const int index : recipe.order) {
    const user::StepRecipe& step = recipe.steps[index];
    for (int level = 0; level < step.levels; ++level) names.push_back(recipe.textures[step.target + level].name);
  }
  return names;
}

}  // namespace fragsight
