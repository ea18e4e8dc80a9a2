#include "apps/viewer/counting.hpp"

namespace fragsight::viewer {
namespace {

template <typename Shape>
std::string freeName(const std::vector<Shape>& shapes, const char* kind) {
  for (int number = 1;; ++number) {
    if (std::string name = fmt::format("{}{}", kind, number); std::ranges::count(shapes, name, &Shape::name) == 0)
      return name;
  }
}

}  // namespace

Counting::Counting(const Context& context, following::Options options)
    : options_(std::move(options)), camera_(context), before_(options_, true) {}

void Counting::restart() {
  before_ = {options_, true};
  after_.reset();
  camera_.forget(0);
}

void Counting::nextFrame(double time, bool follows) {
  time_ = time;
  if (!follows || !after_) return restart();
  before_ = *std::exchange(after_, std::nullopt);
}

std::pair<Result, Drawing> Counting::run(Pipeline& pipeline, const TextureView& frame) {
  const double threshold = following::thresholdOf(pipeline);
  pipeline.set("threshold", std::min(options_.weakThreshold.value_or(following::weakThresholdOf(pipeline)), threshold));
  // The slider shows the user's own threshold, whatever happens.
  const std::shared_ptr<void> restore(nullptr, [&](void* /*none*/) { pipeline.set("threshold", threshold); });
  const Result result = pipeline.run(Frame(frame));
  const Spec& spec = pipeline.spec();
  const std::vector<following::Detection> detections = following::detectionsIn(result, spec.schema, pipeline.classes());
  if (!after_) {
    camera_.submit(Frame(frame));
    motion_ = camera_.collect(following::boxesOf(detections));
  }
  after_ = before_;
  const following::Followed followed = after_->follow(detections, static_cast<float>(threshold), time_, motion_);
  return {spec.schema.subset(result, followed.kept), following::drawFollowed(spec, result, frame.size, followed)};
}

void Counting::takeShapes(const following::Options& options) {
  before_.setShapes(options);
  options_ = options;
}

void Counting::addShape(const std::vector<cv::Point2f>& points) {
  following::Options options = options_;
  if (points.size() == 2) {
    options.lines.push_back({freeName(options.lines, "line"), points[0], points[1]});
  } else {
    options.zones.push_back({freeName(options.zones, "zone"), points});
  }
  takeShapes(options);
}

bool Counting::removeShape() {
  if (!options_.counts()) return false;
  following::Options options = options_;
  if (options.lines.empty()) {
    options.zones.pop_back();
  } else {
    options.lines.pop_back();
  }
  takeShapes(options);
  return true;
}

}  // namespace fragsight::viewer
