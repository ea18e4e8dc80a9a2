#include "apps/viewer/shader_inputs.hpp"

#include "engine/fail.hpp"

namespace fragsight::viewer {

ShaderInputs::ShaderInputs(const std::map<std::string, std::string>& paths) {
  bound_.reserve(paths.size());
  for (const auto& [name, path] : paths) bound_.emplace_back(name, path);
}

void ShaderInputs::check(const Pipeline& pipeline) const {
  for (const batch::BoundInput& input : bound_) batch::requireInput(pipeline, input.name());
}

void ShaderInputs::setMouse(cv::Point2f position, bool down) {
  mouse_ = movedMouse(mouse_, position, down);
  if (down) dragged_ = mouse_;
}

void ShaderInputs::runClock(bool runs) {
  clockRuns_ = runs;
  lastTick_ = Clock::now();
}

Clock::time_point ShaderInputs::nextTick() const { return lastTick_ + std::chrono::microseconds(16'667); }

void ShaderInputs::tick() {
  const Clock::time_point now = Clock::now();
  clock_ += seconds(now - lastTick_);
  lastTick_ = now;
}

Frame ShaderInputs::prepare(Pipeline& pipeline, const CapturedFrame& captured, const TextureView& texture, int number,
                            double time) {
  // A whole drag may fall between two frames, or come before a reload.
  if (dragged_) pipeline.setMouse(*dragged_);
  if (mouse_) pipeline.setMouse(*mouse_);
  for (batch::BoundInput& input : bound_) {
    if (batch::hasInput(pipeline, input.name())) pipeline.bind(input.name(), input.at(number));
  }
  const FrameInfo info{.time = time};
  if (!pipeline.takesFullDepth() || captured.file.empty()) return Frame(texture, info);
  if (!deep_) {
    deep_ = batch::readDeepPicture(captured.file);
    if ((deep_->depth() == CV_8U && deep_->channels() < 4) || deep_->size() != texture.size) deep_->release();
  }
  return deep_->empty() ? Frame(texture, info) : exclusiveFrame(*deep_, info);
}

}  // namespace fragsight::viewer
