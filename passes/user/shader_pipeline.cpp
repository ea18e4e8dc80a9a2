#include <fragsight/shader_pipeline.hpp>

#include <algorithm>
#include <set>

#include "passes/user/files.hpp"
#include "passes/user/pipeline.hpp"

namespace fragsight {
namespace {

namespace fs = std::filesystem;
using Scope = engine::Device::Scope;

}  // namespace

class ShaderPipeline::Impl : public user::Pipeline {
 public:
  Impl(const Context& context, fs::path file, ShaderOptions options, user::Recipe recipe, std::set<fs::path> files)
      : Pipeline(context, std::move(recipe), options),
        context_(context),
        file_(std::move(file)),
        options_(std::move(options)),
        files_(std::move(files)) {}

  template <typename Input>
  Textures run(const Input& input) {
    const Scope scope(deviceOf(context_));
    requireNoneInFlight("run");
    submit(input);
    return collect();
  }

  void set(std::string_view parameter, double value) {
    runner().set(parameter, value);
    options_.parameters[std::string(parameter)] = value;
  }

  void chooseOutputs(const Names& names) {
    setOutputs(names);
    options_.outputs = names;
  }

  std::unique_ptr<Impl> reloaded() {
    requireNoneInFlight("reload");
    user::Files files;
    try {
      user::Recipe recipe = files.readRecipe(file_);
      ShaderOptions options = recipe.optionsThatSuit(options_);
      return std::make_unique<Impl>(context_, file_, std::move(options), std::move(recipe), files.sought());
    } catch (const Error&) {
      files_.insert(files.sought().begin(), files.sought().end());
      throw;
    }
  }

  [[nodiscard]] const user::TextureRecipe& declared(std::string_view name) const {
    return recipe().textures[recipe().textureIndex(name)];
  }
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const std::set<fs::path>& files() const { return files_; }

 private:
  Context context_;
  fs::path file_;
  ShaderOptions options_;  ///< With what has been chosen since.
  std::set<fs::path> files_;
};

ShaderPipeline::ShaderPipeline(const Context& context, const fs::path& file, const ShaderOptions& options) {
  user::Files files;
  user::Recipe recipe = files.readRecipe(file);
  const Scope scope(deviceOf(context));
  impl_ = std::make_unique<Impl>(context, file, options, std::move(recipe), files.sought());
}

ShaderPipeline::ShaderPipeline(ShaderPipeline&&) noexcept = default;
ShaderPipeline& ShaderPipeline::operator=(ShaderPipeline&&) noexcept = default;
ShaderPipeline::~ShaderPipeline() = default;

ShaderPipeline::Textures ShaderPipeline::run(const cv::Mat& image) { return impl_->run(image); }
ShaderPipeline::Textures ShaderPipeline::run(const TextureView& texture) { return impl_->run(texture); }
void ShaderPipeline::submit(const cv::Mat& image) { impl_->submit(image); }
void ShaderPipeline::submit(const TextureView& texture) { impl_->submit(texture); }
ShaderPipeline::Textures ShaderPipeline::collect() { return impl_->collect(); }
int ShaderPipeline::inFlight() const { return impl_->inFlight(); }
const std::vector<ShaderParameter>& ShaderPipeline::parameters() const { return impl_->recipe().parameters; }
void ShaderPipeline::set(std::string_view parameter, double value) { impl_->set(parameter, value); }
const std::vector<std::string>& ShaderPipeline::outputs() const { return impl_->outputs(); }
void ShaderPipeline::setOutputs(const std::vector<std::string>& names) { impl_->chooseOutputs(names); }
bool ShaderPipeline::usesHistory() const { return impl_->recipe().usesHistory(); }
void ShaderPipeline::reset() { impl_->runner().reset(); }
std::vector<fs::path> ShaderPipeline::files() const { return {impl_->files().begin(), impl_->files().end()}; }
Executor ShaderPipeline::executor() const { return impl_->executor(); }
const std::vector<PassTime>& ShaderPipeline::passTimes() const { return impl_->passTimes(); }
std::vector<std::string> ShaderPipeline::passNames() const { return impl_->recipe().passNames(); }
std::vector<std::string> ShaderPipeline::resultNames() const { return impl_->recipe().resultNames(); }
std::vector<std::string> ShaderPipeline::textureNames() const { return impl_->textureNames(); }
TextureView ShaderPipeline::texture(std::string_view name) const { return impl_->texture(name); }
Format ShaderPipeline::format(std::string_view name) const { return impl_->declared(name).format; }
std::string ShaderPipeline::place(std::string_view name) const { return impl_->declared(name).place.text(); }

void ShaderPipeline::reload() {
  const Context context = impl_->context();
  const Scope scope(deviceOf(context));
  impl_ = impl_->reloaded();
}

}  // namespace fragsight
