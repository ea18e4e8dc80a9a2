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
#include "passes/user/parameters.hpp"

namespace fragsight::user {
namespace {

using TextureRole = TextureRecipe::Role;

/// Integers of 16 bits become floats from 0 to 1.
void convertToRgba(const cv::Mat& image, cv::Mat& pixels) {
  cv::Mat samples = image;
  if (image.depth() == CV_16U) image.convertTo(samples = cv::Mat(), CV_32F, 1.0 / 65535);
  const auto fromColour = image.channels() == 3 ? cv::COLOR_BGR2RGBA : cv::COLOR_BGRA2RGBA;
  cv::cvtColor(samples, pixels, image.channels() == 1 ? cv::COLOR_GRAY2RGBA : fromColour);
}

Format formatFor(const Frame& frame) {
  const FrameData& data = dataOf(frame);
  const int depth = data.texture ? CV_MAT_DEPTH(engine::traitsOf(data.texture->format).matType) : data.image.depth();
  return depth == CV_8U ? Format::RGBA8 : Format::RGBA32F;
}

}  // namespace

Runner::Runner(engine::Workspace& workspace, Recipe recipe, const ShaderOptions& options)
    : recipe_(std::move(recipe)),
      workspace_(workspace),
      uploader_(workspace_, options.framesInFlight),
      boundUploader_(workspace.device(), 2),
      copyFrame_(workspace_, "frame", "user/frame.glsl", engine::Defines().flag("FOLDED", false)) {
  for (const auto& [name, value] : options.parameters) set(name, value);
  addTextures();
  plan_ = planWith(plan_.sizes);
  if (recipe_.fragment) {
    steps_ = makeFragmentSteps(workspace.context(), recipe_);
    return;
  }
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
  if (step.kind == StepRecipe::Kind::Stage) return makeStageStep(context, workspace_.executor(), step);
  if (step.kind == StepRecipe::Kind::Convolution)
    return makeConvolutionStep(context, workspace_.executor(), recipe_, step);
  return makeReductionStep(context, workspace_.executor(), recipe_, step);
}

Names Runner::notes() const {
  Names notes;
  for (const std::unique_ptr<Step>& step : steps_) std::ranges::move(step->notes(), std::back_inserter(notes));
  return notes;
}

void Runner::reset() {
  state_.frameIndex = 0;
  rewinds_ = false;
}

void Runner::bind(std::string_view input, const Frame& frame) {
  recipe_.requireFurtherInput(input);
  check(frame);
  state_.live.bound.insert_or_assign(std::string(input), frame);
}

void Runner::set(std::string_view parameter, double value) {
  setParameter(recipe_, recipe_.parameters, parameter, value);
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
             (image.depth() != CV_8U && image.depth() != CV_16U && image.depth() != CV_32F) || image.channels() == 2 ||
             image.channels() > 4) {
    fail(ErrorKind::Argument, "the image is {}; convert it to grey, BGR or BGRA, of 8 or 16 bits or floats",
         cv::typeToString(image.type()));
  }
}

const Frame* Runner::sourceOf(int texture, const Frame& frame) const {
  const TextureRecipe& declared = recipe_.textures[texture];
  if (texture == kFrameTexture) return &frame;
  if (declared.role != TextureRole::Bound) return nullptr;
  const auto bound = state_.live.bound.find(declared.name);
  if (bound != state_.live.bound.end()) return &bound->second;
  if (recipe_.fragment) return &frame;
  fail(ErrorKind::Argument, "{}: the input '{}' has no picture; bind it to one", declared.place.text(), declared.name);
}

Plan Runner::planWith(std::vector<cv::Size> given) const {
  // Software takes the host's memory, and is killed where a GPU would refuse.
  const double maxBytes = workspace_.device().info().software ? 4e9 : 64e9;
  return planFor(recipe_, std::move(given), workspace_.device().limits().textureSize, maxBytes);
}

void Runner::planFrame(const Frame& frame) {
  const int longest = workspace_.device().limits().textureSize;
  std::vector<cv::Size> given = plan_.sizes;
  for (int index = 0; index < std::ssize(given); ++index) {
    const Frame* source = sourceOf(index, frame);
    if (source == nullptr) continue;
    const cv::Size size = given[index] = source->size();
    if (std::max(size.width, size.height) > longest) {
      fail(ErrorKind::Argument, "the image is {}x{}; on this device a pipeline takes up to {} a side, so reduce it",
           size.width, size.height, longest);
    }
  }
  if (planned_ && given == plan_.sizes) return;
  const bool resized = frame.size() != plan_.sizes[kFrameTexture];
  for (int index = 0; resized && index < std::ssize(given); ++index) {
    if (recipe_.textures[index].role == TextureRole::Tensor) given[index] = {};
  }
  Plan plan = planWith(std::move(given));
  for (int index = 0; index < std::ssize(plan.sizes); ++index) {
    const bool matters = index == kFrameTexture || recipe_.textures[index].remembered;
    if (matters && plan.sizes[index] != plan_.sizes[index]) reset();
  }
  plan_ = std::move(plan);
  planned_ = true;
}

void Runner::turnOver(int texture, Format format) {
  // A size that waits for a tensor's is set once that is known.
  const engine::TextureShape shape{format, plan_.sizes[texture].empty() ? cv::Size(1, 1) : plan_.sizes[texture]};
  if (recipe_.textures[texture].remembered) {
    if (!state_.again) std::swap(*state_.textures[texture], state_.previous[texture]);
    if (state_.frameIndex == 0) engine::clearTexels(state_.previous[texture].reshape(shape));
  }
  state_.textures[texture]->reshape(shape);
}

void Runner::copyInto(const TextureView& source, int texture) {
  copyFrame_.run(*state_.textures[texture],
                 {{"frame", source}, {"bottomUp", source.bottomUp}, {"isColour", isColour(source.format)}});
}

void Runner::load(const Frame& frame) {
  const FrameData& data = dataOf(frame);
  if (data.use == FrameData::Use::Shared && data.image.depth() != CV_16U) {
    copyInto(uploader_.textureOf(frame, true).texture, kFrameTexture);
  } else {
    uploader_.upload({&data.image, 1}, formatFor(frame), convertToRgba);
  }
  for (int index = kFrameTexture + 1; index < std::ssize(recipe_.textures); ++index) {
    const Frame* source = sourceOf(index, frame);
    const auto held = uploaded_.find(index);
    if (source == nullptr || (held != uploaded_.end() && &dataOf(held->second) == &dataOf(*source))) continue;
    uploaded_.erase(index);
    engine::Texture& target = state_.textures[index]->reshape({formatFor(*source), source->size()});
    const FrameData& own = dataOf(*source);
    if (source == &frame) {
      copyInto(state_.textures[kFrameTexture]->view(), index);
    } else if (own.texture) {
      checkTexture(*own.texture);
      copyInto(uploader_.textureOf(*own.texture).texture, index);
    } else {
      boundUploader_.upload(target, [&](cv::Mat& texels) { convertToRgba(own.image, texels); });
      uploaded_.emplace(index, *source);
    }
  }
}

void Runner::runStep(int index) {
  const StepRecipe& step = recipe_.steps[index];
  const auto last = step.target + step.levels;
  for (int texture = step.target; texture < last; ++texture) {
    const cv::Size size = plan_.sizes[texture];
    if (!size.empty() && size != state_.textures[texture]->size())
      state_.textures[texture]->reshape({recipe_.textures[texture].format, size});
  }
  std::optional<engine::PassTimer::Span> wholeStage;
  if (step.kind != StepRecipe::Kind::Pass) wholeStage.emplace(workspace_.timer(), step.name);
  // What a step refuses now is this frame, and the next may do.
  step.place.answerFor([&] { steps_[index]->run(state_, plan_.repeats[index]); }, ErrorKind::Argument);
  if (recipe_.textures[step.target].role != TextureRole::Tensor) return;
  std::vector<cv::Size> given = plan_.sizes;
  for (int texture = step.target; texture < last; ++texture) given[texture] = state_.textures[texture]->size();
  if (given != plan_.sizes) plan_ = planWith(std::move(given));
}

void Runner::run(const Frame& frame, double time) {
  planFrame(frame);
  ran_ = false;
  state_.again = std::exchange(rewinds_, false);
  if (state_.again) {
    --state_.frameIndex;
  } else {
    state_.timeBefore = state_.time;
  }
  state_.time = time;
  state_.results.clear();
  try {
    turnOver(kFrameTexture, formatFor(frame));
    for (int index = 0; index < std::ssize(recipe_.textures); ++index) {
      const TextureRecipe& texture = recipe_.textures[index];
      if (texture.step >= 0) texture.place.answerFor([&] { turnOver(index, texture.format); });
    }
    load(frame);
    for (const int index : recipe_.order) runStep(index);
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
