#include "passes/user/runner.hpp"

#include <algorithm>
#include <limits>
#include <opencv2/core/check.hpp>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "engine/format.hpp"
#include "engine/texel_copy.hpp"
#include "passes/core/frame.hpp"
#include "passes/user/lookup.hpp"

namespace fragsight::user {
namespace {

void convertToRgba(const cv::Mat& image, cv::Mat& pixels) {
  const auto fromColour = image.channels() == 3 ? cv::COLOR_BGR2RGBA : cv::COLOR_BGRA2RGBA;
  cv::cvtColor(image, pixels, image.channels() == 1 ? cv::COLOR_GRAY2RGBA : fromColour);
}

}  // namespace

Runner::Runner(engine::Workspace& workspace, Recipe recipe, const ShaderOptions& options)
    : recipe_(std::move(recipe)),
      workspace_(workspace),
      uploader_(workspace_, options.framesInFlight),
      copyFrame_(workspace_, "frame", "user/frame.glsl", engine::Defines().flag("FOLDED", false)) {
  for (const auto& [name, value] : options.parameters) set(name, value);
  addTextures();
  plan_ = planFor(recipe_, plan_.sizes, workspace.device().limits().textureSize);
  for (const StepRecipe& step : recipe_.steps) steps_.push_back(step.place.answerFor([&] { return makeStep(step); }));
}

void Runner::addTextures() {
  for (const TextureRecipe& texture : recipe_.textures) {
    engine::Texture& made = workspace_.texture(texture.name, {texture.format, {1, 1}});
    if (!texture.lookup.empty())
      texture.place.answerFor([&] { made.assign(texture.format, decodeLookup(texture.lookup, texture.lookupBytes)); });
    state_.textures.push_back(&made);
    state_.previous.emplace_back(workspace_.device());
    plan_.sizes.push_back(texture.lookup.empty() ? cv::Size() : made.size());
  }
}

std::unique_ptr<Step> Runner::makeStep(const StepRecipe& step) {
  const Context& context = workspace_.context();
  if (step.kind == StepRecipe::Kind::Pass) return makePassStep(workspace_, recipe_, step);
  if (step.kind == StepRecipe::Kind::Pyramid) return makePyramidStep(context, workspace_.executor(), step);
  return makeConvolutionStep(context, workspace_.executor(), recipe_, step);
}

void Runner::set(std::string_view parameter, double value) {
  setParameter(recipe_.parameters, parameter, value);
  planned_ = false;
}

void Runner::check(const Frame& frame) const {
  const FrameData& data = dataOf(frame);
  if (data.texture) {
    checkTexture(*data.texture);
    if (std::ranges::any_of(state_.textures,
                            [&](const engine::Texture* own) { return own->view().id == data.texture->id; }))
      fail(ErrorKind::Argument, "the frame is one of the pipeline's own textures; read it with //!input previous.NAME");
  } else if (const cv::Mat& image = data.image;
             (image.depth() != CV_8U && image.depth() != CV_32F) || image.channels() == 2 || image.channels() > 4) {
    fail(ErrorKind::Argument, "the image is {}; convert it to grey, BGR or BGRA, of 8 bits or floats",
         cv::typeToString(image.type()));
  }
}

void Runner::run(const Frame& frame) {
  const FrameData& data = dataOf(frame);
  const int depth = data.texture ? CV_MAT_DEPTH(engine::traitsOf(data.texture->format).matType) : data.image.depth();
  const Format format = depth == CV_8U ? Format::RGBA8 : Format::RGBA32F;
  runFrame({format, data.size}, [&] {
    if (data.use != FrameData::Use::Shared) {
      uploader_.upload({&data.image, 1}, format, convertToRgba);
      return;
    }
    const TextureView source = uploader_.textureOf(frame, true).texture;
    copyFrame_.run(*state_.textures[kFrameTexture],
                   {{"frame", source}, {"bottomUp", source.bottomUp}, {"isColour", isColour(source.format)}});
  });
}

void Runner::planFrame(cv::Size frame) {
  if (planned_ && frame == plan_.sizes[kFrameTexture]) return;
  const int longest = workspace_.device().limits().textureSize;
  if (std::max(frame.width, frame.height) > longest) {
    fail(ErrorKind::Argument, "the image is {}x{}; on this device a pipeline takes up to {} a side, so reduce it",
         frame.width, frame.height, longest);
  }
  std::vector<cv::Size> given = plan_.sizes;
  given[kFrameTexture] = frame;
  Plan plan = planFor(recipe_, std::move(given), longest);
  for (int index = 0; index < std::ssize(plan.sizes); ++index) {
    const bool matters = index == kFrameTexture || recipe_.textures[index].remembered;
    if (matters && plan.sizes[index] != plan_.sizes[index]) reset();
  }
  plan_ = std::move(plan);
  planned_ = true;
}

void Runner::turnOver(int texture, Format format, bool first) {
  const engine::TextureShape shape{format, plan_.sizes[texture]};
  if (recipe_.textures[texture].remembered) {
    std::swap(*state_.textures[texture], state_.previous[texture]);
    if (first) engine::clearTexels(state_.previous[texture].reshape(shape));
  }
  state_.textures[texture]->reshape(shape);
}

void Runner::runFrame(const engine::TextureShape& frame, const std::function<void()>& load) {
  planFrame(frame.size);
  ran_ = false;
  try {
    const bool first = state_.frameIndex == 0;
    turnOver(kFrameTexture, frame.format, first);
    for (int index = 0; index < std::ssize(recipe_.textures); ++index) {
      const TextureRecipe& texture = recipe_.textures[index];
      if (texture.step >= 0) texture.place.answerFor([&] { turnOver(index, texture.format, first); });
    }
    load();
    for (const int index : recipe_.order) {
      const StepRecipe& step = recipe_.steps[index];
      std::optional<engine::PassTimer::Span> wholeStage;
      if (step.kind != StepRecipe::Kind::Pass) wholeStage.emplace(workspace_.timer(), step.name);
      // What a step refuses now is this frame, and the next may do.
      step.place.answerFor([&] { steps_[index]->run(state_, plan_.repeats[index]); }, ErrorKind::Argument);
    }
    engine::Device::checkErrors("running a frame's passes");
  } catch (...) {
    reset();  // The textures are now part this frame's and part the last one's.
    throw;
  }
  ran_ = true;
  if (state_.frameIndex < std::numeric_limits<int>::max()) ++state_.frameIndex;
}

const TextureView& Runner::texture(int index) const {
  if (!ran_) fail(ErrorKind::Argument, "there is no texture '{}' yet; run a frame first", recipe_.textures[index].name);
  return state_.textures[index]->view();
}

}  // namespace fragsight::user
