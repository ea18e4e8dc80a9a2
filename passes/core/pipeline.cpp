#include "passes/core/pipeline.hpp"

#include "engine/fail.hpp"
#include "passes/core/frame_texture.hpp"
#include "passes/core/yuv_converter.hpp"

namespace fragsight {
namespace {

using Scope = engine::Device::Scope;

engine::WorkspaceOptions workspaceOptions(const Spec& spec, const Settings& settings) {
  const Option& executor = *spec.find("executor");
  return {.executor = static_cast<Executor>(indexOfChoice(executor.name, executor.choices, executor.get(settings))),
          .timePasses = std::get<bool>(spec.find("time_passes")->get(settings))};
}

}  // namespace

std::unique_ptr<Pipeline> makePipeline(const Spec& spec, const Context& context, Settings settings) {
  if (spec.source) spec.source->read(settings);
  for (const Option& option : spec.options) {
    if (!option.noun.empty()) option.check(option.get(settings));
  }
  const Scope scope(deviceOf(context));
  return spec.make(spec, context, std::move(settings));
}

Pipeline::Pipeline(const Spec& spec, const Context& context, Settings settings, int depth)
    : spec_(&spec),
      settings_(std::move(settings)),
      workspace_(context, workspaceOptions(spec, settings_)),
      depth_(depth) {
  if (const Option* option = spec.find("frames_in_flight")) depth_ = static_cast<int>(numberOf(option->get(settings_)));
}

Pipeline::~Pipeline() = default;

void Pipeline::check(const Frame& frame) const { checkFrame(frame); }

Frame Pipeline::preparePlanes(const YuvImage& image, const FrameInfo& info) const {
  if (needsColour() || image.onDevice) return yuvFrame(image, info);
  return prepare(exclusiveFrame(greyOfLuma(image.luma()(cv::Rect({}, image.size)), image.colour), info));
}

bool Pipeline::staysInCuda(const Frame& frame) const { return dataOf(frame).isInCuda() && takesPlanesOnDevice(); }

YuvConverter& Pipeline::converter() {
  constexpr int kMaxUploads = 4;
  if (!converter_)
    converter_ = std::make_unique<YuvConverter>(context(), executor(), needsColour(), std::min(depth_, kMaxUploads));
  return *converter_;
}

void Pipeline::stage(std::span<const Frame> frames) {
  std::vector<Frame> inCuda;
  std::ranges::copy_if(frames, std::back_inserter(inCuda),
                       [this](const Frame& frame) { return dataOf(frame).isInCuda() && !takesPlanesOnDevice(); });
  if (inCuda.empty()) return;
  const Scope scope(workspace_.device());
  converter().import(inCuda);
}

Frame Pipeline::converted(const Frame& frame) {
  if (!dataOf(frame).yuv) return frame;
  const Scope scope(workspace_.device());
  return converter().convert(frame);
}

void Pipeline::submit(const Frame& frame) {
  const Scope scope(workspace_.device());
  const Frame taken = staysInCuda(frame) ? frame : converted(frame);
  if (!dataOf(taken).yuv) check(taken);
  if (inFlight_ == depth_)
    fail(ErrorKind::Argument, "the most frames allowed, {}, are in flight already; collect one, or allow more", depth_);
  for (const auto& [name, companion] : dataOf(frame).companions) bind(name, companion);
  start(taken);
  ++inFlight_;
}

bool Pipeline::ready() {
  const Scope scope(workspace_.device());
  return inFlight_ > 0 && finished();
}

Result Pipeline::collect() {
  const Scope scope(workspace_.device());
  if (inFlight_ == 0) fail(ErrorKind::Argument, "no frame is in flight; submit one before collecting");
  --inFlight_;
  return finish();
}

Result Pipeline::run(const Frame& frame) {
  const Scope scope(workspace_.device());
  requireNoneInFlight(spec_->method);
  submit(frame);
  return collect();
}

std::vector<Result> Pipeline::runAll(std::span<const Frame> frames) {
  if (frames.empty()) return {};
  const Scope scope(workspace_.device());
  requireNoneInFlight(spec_->method);
  for (const Frame& frame : frames) check(frame);
  const bool images = std::ranges::none_of(frames, [](const Frame& frame) { return dataOf(frame).image.empty(); });
  return images ? runTogether(frames) : Pipeline::runTogether(frames);
}

std::vector<Result> Pipeline::runTogether(std::span<const Frame> frames) {
  std::vector<Result> results;
  results.reserve(frames.size());
  for (const Frame& frame : frames) results.push_back(run(frame));
  return results;
}

void Pipeline::requireNoneInFlight(std::string_view call) const {
  if (inFlight_ > 0) fail(ErrorKind::Argument, "frames are in flight; collect them before calling {}", call);
}

void Pipeline::bind(std::string_view name, const Frame& /*frame*/) {
  fail(ErrorKind::Argument, "{} has no input '{}'", spec_->name, name);
}

Result Pipeline::runInBoxes(const Frame& /*frame*/, std::span<const cv::Rect2f> /*boxes*/) {
  fail(ErrorKind::Argument, "{} takes no boxes", spec_->name);
}

Result Pipeline::add(const Frame& /*frame*/, const Quad& /*quad*/) {
  fail(ErrorKind::Argument, "{} follows no objects", spec_->name);
}
Result Pipeline::remove(int /*id*/) { fail(ErrorKind::Argument, "{} follows no objects", spec_->name); }

std::vector<std::string> Pipeline::textureNames() {
  renderTextures();
  return workspace_.textureNames();
}

TextureView Pipeline::texture(std::string_view name) {
  renderTextures();
  return workspace_.texture(name).view();
}

TextureLayout Pipeline::layoutOf(std::string_view name) {
  TextureLayout layout(texture(name));
  if (spec_->layOut) spec_->layOut(settings_, name, layout);
  return layout;
}

}  // namespace fragsight
