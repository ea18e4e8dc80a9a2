#include <array>
#include <deque>

#include "engine/pass.hpp"
#include "engine/quad_shader.hpp"
#include "engine/texel_copy.hpp"
#include "passes/user/code_checks.hpp"
#include "passes/user/dialects/dialects.hpp"
#include "passes/user/loop_watch.hpp"
#include "passes/user/step.hpp"
#include "passes/user/tokens.hpp"
#include "passes/user/uniform_value.hpp"

namespace fragsight::user {
namespace {

/// A picture as the shader samples it: with its bottom row first, in storage of its own size.
struct SampledBuffer {
  explicit SampledBuffer(engine::Device& device) : earlier(device), latest(device), spare(device) {}

  [[nodiscard]] const TextureView& view() const { return (written ? latest : earlier).view(); }

  engine::Texture earlier;  ///< It is what the frame before left, or zeros.
  engine::Texture latest;
  engine::Texture spare;
  bool written = false;  ///< Whether `latest` is of this frame.
};

double frameSeconds(const FrameState& state) {
  const double seconds = state.time - state.timeBefore;
  return state.frameIndex > 0 && seconds > 0 ? seconds : 1.0 / 30;
}

Numbers mouseValue(HostUniform::Source source, const FrameState& state) {
  const cv::Size2d picture = state.textures[kFrameTexture]->size();
  const std::optional<Mouse>& mouse = source == HostUniform::Source::Drag ? state.live.dragged : state.live.mouse;
  if (!mouse) return {};
  const double x = mouse->position.x;
  const double y = picture.height - mouse->position.y;
  if (source == HostUniform::Source::UnitPointer) return {x / picture.width, y / picture.height};
  // The signs say whether the button is down, and that it has not only just gone down.
  const bool down = state.live.mouse && state.live.mouse->down;
  return {x, y, down ? mouse->pressedAt.x : -mouse->pressedAt.x, mouse->pressedAt.y - picture.height};
}

Numbers pictureSizes(const HostUniform& uniform, const FrameState& state) {
  Numbers numbers;
  for (const int texture : uniform.textures) {
    const cv::Size2d size = texture < 0 ? cv::Size() : state.textures[texture]->size();
    numbers.insert(numbers.end(), {size.width, size.height, 1});
  }
  return numbers;
}

Numbers hostValue(const HostUniform& uniform, const FrameState& state, int pass, cv::Size2d target) {
  using enum HostUniform::Source;
  if (uniform.source == Time || uniform.source == PictureTimes) return {state.time, state.time, state.time, state.time};
  if (uniform.source == TimeDelta) return {frameSeconds(state)};
  if (uniform.source == FrameRate) return {1 / frameSeconds(state)};
  if (uniform.source == FrameIndex) return {1.0 * state.frameIndex};
  if (uniform.source == PassIndex) return {1.0 * pass};
  if (uniform.source == Date) return {2000, 1, 1, state.time};
  if (uniform.source == Resolution) return {target.width, target.height, 1};
  if (uniform.source == TexelSize) return {1 / target.width, 1 / target.height};
  if (uniform.source == SampleRate) return {44100};
  return uniform.source == PictureSizes ? pictureSizes(uniform, state) : mouseValue(uniform.source, state);
}

engine::QuadShader compileQuad(engine::Device& device, const Recipe& recipe) {
  const FragmentRecipe& shader = *recipe.fragment;
  engine::SourceLines code = shader.fragment;
  const engine::SourceLines watch = LoopWatch::codeFor(device, code);
  std::string body = "fragsightResult = fragsightShade();";
  if (!watch.empty()) body += " fragsightCheckTurns();";
  // A fragment that is discarded would never be counted out.
  if (!watch.empty() && !mentions(code, "discard"))
    body = fmt::format("fragsightCount(ivec2(gl_FragCoord), 1); {} fragsightCount(ivec2(gl_FragCoord), -1);", body);
  // Above the user's code, no macro of theirs can change it.
  code.insert(code.begin(), watch.begin(), watch.end());
  code.push_back(
      {code.back().file, code.back().number, fmt::format("out vec4 fragsightResult; void main() {{ {} }}", body)});
  try {
    return {device, recipe.steps.back().name, shader.vertex, code};
  } catch (const Error& error) {
    std::string message = withoutCandidates(shader.asTyped(error.what()));
    // The first line names a pass, of which the user knows nothing.
    const std::size_t verb = message.find("does not");
    if (verb < message.find('\n')) message.replace(0, verb, recipe.textures.front().place.file + ": the shader ");
    throw Error(error.kind(), message);
  }
}

/// The shader and its buffers, which all of its passes share.
class FragmentPasses {
 public:
  FragmentPasses(const Context& context, const Recipe& recipe)
      : recipe_(recipe),
        shader_(*recipe.fragment),
        workspace_(context, {.executor = Executor::Fragment}),
        flip_(workspace_, "flip", "user/frame.glsl", engine::Defines().flag("FOLDED", false)),
        quad_(compileQuad(workspace_.device(), recipe)) {
    const auto offer = [&](const std::string& name, Source source) {
      if (!quad_.program().uses(shader_.spelled(name))) return;
      arguments_.emplace_back(names_.emplace_back(shader_.spelled(name)), 0);
      sources_.push_back(std::move(source));
    };
    for (const UniformRecipe& uniform : recipe.uniforms) {
      offer(uniform.name, [&recipe, &uniform, value = UniformValue(uniform.type)](const FrameState&, int) mutable {
        return value.of(recipe, uniform);
      });
    }
    for (const HostUniform& uniform : shader_.hostUniforms) {
      offer(uniform.name,
            [this, &uniform, value = UniformValue(uniform.type)](const FrameState& state, int pass) mutable {
              return value.of(hostValue(uniform, state, pass, state.textures[recipe_.steps[pass].target]->size()));
            });
    }
    for (const SamplerRecipe& sampler : shader_.samplers) {
      const SampledBuffer& buffer = buffers_.try_emplace(sampler.texture, workspace_.device()).first->second;
      offer(sampler.name, [this, &buffer, sampled = engine::SampledTexture()](const FrameState&, int) mutable {
        sampled = {.view = buffer.view(), .sampler = sampler_->id()};
        return std::span<const engine::SampledTexture>(&sampled, 1);
      });
    }
    for (const StepRecipe& step : recipe.steps) buffers_.try_emplace(step.buffer, workspace_.device());
    loops_.emplace(workspace_.device(), quad_.program(), arguments_);
  }

  void run(FrameState& state, int pass) {
    if (pass == 0) beginFrame(state);
    const StepRecipe& step = recipe_.steps[pass];
    engine::Texture& result = *state.textures[step.target];
    SampledBuffer& buffer = buffers_.at(step.buffer);
    for (std::size_t i = 0; i < sources_.size(); ++i) arguments_[i].value = sources_[i](state, pass);
    quad_.draw(buffer.spare.reshape(shapeOf(result.view(), step.buffer)), arguments_);
    buffer.spare.makeMipmaps();
    std::swap(buffer.spare, buffer.latest);
    buffer.written = true;
    flip(buffer.view(), result);
    loops_->requireWholeLoops(step.name);
  }

 private:
  using Source = std::function<engine::Argument::Value(const FrameState&, int pass)>;

  [[nodiscard]] engine::TextureShape shapeOf(const TextureView& like, int texture) const {
    const bool sampled = std::ranges::count(shader_.samplers, texture, &SamplerRecipe::texture) > 0;
    return {like.format, like.size, 0,
            sampled && filter_ == ShaderFilter::Mipmap ? engine::Fit::Mipmapped : engine::Fit::Exact};
  }

  void flip(const TextureView& source, engine::Texture& target) {
    flip_.run(target, {{"frame", source}, {"bottomUp", true}, {"isColour", true}});
  }

  /// Returns whether that has changed.
  bool chooseSampling(const LiveSettings& live) {
    const ShaderFilter filter = live.filter == ShaderFilter::Auto ? shader_.filter : live.filter;
    const ShaderWrap wrap = live.wrap == ShaderWrap::Auto ? shader_.wrap : live.wrap;
    if (sampler_ && filter == filter_ && wrap == wrap_) return false;
    filter_ = filter;
    wrap_ = wrap;
    // The engine's lists are the same, without `Auto`.
    sampler_.emplace(workspace_.device(), static_cast<engine::Sampler::Filter>(static_cast<int>(filter) - 1),
                     static_cast<engine::Sampler::Wrap>(static_cast<int>(wrap) - 1));
    return true;
  }

  void beginFrame(const FrameState& state) {
    const bool resampled = chooseSampling(state.live);
    for (auto& [texture, buffer] : buffers_) {
      const TextureView& own = state.textures[texture]->view();
      if (recipe_.textures[texture].step >= 0) {
        turnOver(state, texture, buffer);
      } else if (recipe_.textures[texture].lookup.empty() || resampled || !buffer.written) {
        flip(own, buffer.latest.reshape(shapeOf(own, texture)));
        buffer.latest.makeMipmaps();
        buffer.written = true;
      }
    }
  }

  void turnOver(const FrameState& state, int texture, SampledBuffer& buffer) const {
    const bool persists = std::ranges::any_of(
        recipe_.steps, [texture](const StepRecipe& step) { return step.buffer == texture && step.persistent; });
    if (persists && !state.again) std::swap(buffer.earlier, buffer.latest);
    buffer.written = false;
    if (state.frameIndex > 0) return;
    const TextureView& own = state.textures[texture]->view();
    const bool sampled = std::ranges::count(shader_.samplers, texture, &SamplerRecipe::texture) > 0;
    engine::clearTexels(
        buffer.earlier.reshape({own.format, sampled ? own.size : cv::Size(1, 1), 0, engine::Fit::Exact}));
  }

  const Recipe& recipe_;
  const FragmentRecipe& shader_;
  engine::Workspace workspace_;
  engine::Pass flip_;
  engine::QuadShader quad_;
  std::optional<LoopWatch> loops_;
  std::optional<engine::Sampler> sampler_;
  ShaderFilter filter_ = ShaderFilter::Auto;
  ShaderWrap wrap_ = ShaderWrap::Auto;
  std::map<int, SampledBuffer> buffers_;
  std::vector<engine::Argument> arguments_;
  std::deque<std::string> names_;
  std::vector<Source> sources_;
};

class FragmentStep : public Step {
 public:
  FragmentStep(std::shared_ptr<FragmentPasses> passes, int pass) : passes_(std::move(passes)), pass_(pass) {}
  void run(FrameState& state, int /*repeats*/) override { passes_->run(state, pass_); }

 private:
  std::shared_ptr<FragmentPasses> passes_;
  int pass_;
};

}  // namespace

std::vector<std::unique_ptr<Step>> makeFragmentSteps(const Context& context, const Recipe& recipe) {
  const auto passes = std::make_shared<FragmentPasses>(context, recipe);
  std::vector<std::unique_ptr<Step>> steps;
  steps.reserve(recipe.steps.size());
  for (int pass = 0; pass < std::ssize(recipe.steps); ++pass)
    steps.push_back(std::make_unique<FragmentStep>(passes, pass));
  return steps;
}

}  // namespace fragsight::user
