#include <fragsight/pose_estimator.hpp>

#include <fragsight/detector.hpp>

#include "engine/fail.hpp"
#include "passes/core/skeleton.hpp"
#include "passes/objects/description.hpp"
#include "passes/pose/movenet.hpp"
#include "passes/pose/spec.hpp"

namespace fragsight {
namespace {

/// A frame stays on the GPU until its people are known. Their crops then go to MoveNet, and it is let go.
class PosePipeline : public Pipeline {
 public:
  PosePipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings)),
        uploader_(workspace(), std::min(depth(), 4)),
        keep_(workspace(), "keep", "pose/keep.glsl", engine::Defines().flag("FOLDED", false)) {
    const auto& options = own<PoseSettings>();
    auto [finder, finderSettings] = peopleStageOf(options);
    if (finder != nullptr) people_ = makePipeline(*finder, context, std::move(finderSettings));
    if (MoveNet::recognises(*options.model)) moveNet_.emplace(workspace(), *options.model, options);
  }

  void set(std::string_view name, double value) override {
    if (!people_) return;  // A whole picture is always reported.
    people_->set(name, value);
    Pipeline::set(name, value);
  }

  Result runInBoxes(const Frame& frame, std::span<const cv::Rect2f> boxes) override {
    const engine::Device::Scope scope(workspace().device());
    requireNoneInFlight(spec().method);
    if (!moveNet_) fail(ErrorKind::Argument, "this model finds the people itself; boxes are for MoveNet");
    check(frame);
    InFlight given;
    for (const cv::Rect2f& box : boxes) {
      for (const float corner : {box.x, box.y}) requireRange("a box's corner", corner, -1e6, 1e6);
      for (const float side : {box.width, box.height}) requireRange("a box's side", side, 1e-3, 1e6);
      addUnscored(given, box, moveNet_->cropAround(box));
    }
    given.job = moveNet_->batcher().add(uploader_.textureOf(frame, true), given.crops);
    return resultOf(std::move(given));
  }

  [[nodiscard]] std::vector<ObjectClass> classes() const override {
    return people_ ? people_->classes() : Pipeline::classes();
  }
  [[nodiscard]] Names notes() const override { return people_ ? people_->notes() : Names(); }
  [[nodiscard]] SearchFloor searchFloor() const override { return people_ ? people_->searchFloor() : SearchFloor(); }
  [[nodiscard]] std::vector<Column> namedColumns() const override {
    return pointColumns("keypoints", kKeypointNames, {"x", "y", "score"});
  }

 private:
  struct InFlight {
    // The frame's texture lives in one of these two, until its crops have been made.
    std::optional<Frame> shared{};
    std::optional<engine::Texture> copy{};
    FrameTexture picture{};

    std::vector<DetectedObject> people{};
    bool scored = true;
    std::vector<nn::Crop> crops{};
    std::vector<PassTime> times{};
    std::shared_ptr<const nn::Batcher::Job> job{};
    std::exception_ptr error{};
  };

  static void addUnscored(InFlight& frame, const cv::Rect2f& box, const nn::Crop& crop) {
    frame.people.push_back({box, 0, 0, "person"});
    frame.crops.push_back(crop);
    frame.scored = false;
  }

  void start(const Frame& frame) override {
    if (!moveNet_) return people_->submit(frame);
    InFlight entry;
    if (people_) {
      hold(frame, entry);
      people_->submit(entry.shared.value_or(frame));
      heldPixels_ += frame.size().area();
    } else {
      addUnscored(entry, {{}, cv::Size2f(frame.size())}, moveNet_->cropOf(frame.size()));
      entry.job = moveNet_->batcher().add(uploader_.textureOf(frame, true), entry.crops);
    }
    frames_.push_back(std::move(entry));
    constexpr double kMaxHeldPixels = 70e6;
    while (people_ && people_->inFlight() > 0 && (heldPixels_ > kMaxHeldPixels || people_->ready())) cropNext();
  }

  void hold(const Frame& frame, InFlight& entry) {
    const FrameData& data = dataOf(frame);
    if (!data.texture) {
      entry.shared = data.use == FrameData::Use::Shared ? frame : Frame(data.image, data.info);
      entry.picture = uploader_.textureOf(*entry.shared, true);
      return;
    }
    if (spare_.empty()) spare_.emplace_back(workspace().device());
    engine::Texture& copy = entry.copy.emplace(std::move(spare_.back()));
    spare_.pop_back();
    const TextureView source = uploader_.textureOf(*data.texture).texture;
    keep_.run(copy.reshape({isColour(source.format) ? Format::RGBA8 : Format::R8, source.size}),
              {{"frame", source}, {"bottomUp", source.bottomUp}});
    entry.picture = {copy.view(), source.size};
  }

  [[nodiscard]] std::vector<DetectedObject> collectPeople() {
    const Result found = people_->collect();
    if (&people_->spec() == &objectsSpec()) return found.items<DetectedObject>();
    std::vector<DetectedObject> people;
    for (const auto& [box, score] : found.items<Detection>()) people.push_back({box, score, 0, classes()[0].name});
    return people;
  }

  /// Waits for the people of the oldest frame that lacks them.
  void cropNext() {
    InFlight& frame = frames_[frames_.size() - people_->inFlight()];
    try {
      frame.people = collectPeople();
      frame.times = people_->passTimes();
      for (const DetectedObject& person : frame.people) frame.crops.push_back(moveNet_->cropAround(person.box));
      frame.job = moveNet_->batcher().add(frame.picture, frame.crops);
    } catch (const Error&) {
      frame.error = std::current_exception();
    }
    heldPixels_ -= frame.picture.size.area();
    if (frame.copy) spare_.push_back(std::move(*frame.copy));
    frame.shared.reset();
  }

  [[nodiscard]] bool oldestLacksPeople() const { return people_ && people_->inFlight() == std::ssize(frames_); }

  bool finished() override {
    if (!moveNet_) return people_->ready();
    while (people_ && people_->ready()) cropNext();
    return !oldestLacksPeople() && (frames_.front().error || moveNet_->batcher().ready(*frames_.front().job));
  }

  Result finish() override {
    if (!moveNet_) {
      Result result = people_->collect();
      setPassTimes(people_->passTimes());
      return result;
    }
    if (oldestLacksPeople()) cropNext();
    InFlight frame = std::move(frames_.front());
    frames_.pop_front();
    return resultOf(std::move(frame));
  }

  Result resultOf(InFlight frame) {
    if (frame.error) std::rethrow_exception(frame.error);
    moveNet_->batcher().wait(*frame.job);
    for (const PassTime& time : frame.job->times) engine::addTime(frame.times, time);
    setPassTimes(std::move(frame.times));
    for (std::size_t i = 0; i < frame.people.size(); ++i) {
      DetectedObject& person = frame.people[i];
      person.keypoints = MoveNet::keypointsIn(frame.crops[i], frame.job->numbers[i]);
      if (frame.scored) continue;
      for (const Keypoint& keypoint : person.keypoints) person.score += keypoint.score / kKeypointNames.size();
    }
    return Result(std::move(frame.people));
  }

  FrameUploader uploader_;
  engine::Pass keep_;
  std::unique_ptr<Pipeline> people_;  ///< It is null if each picture is one person.
  std::optional<MoveNet> moveNet_;    ///< It is empty if `people_` gives the keypoints too.
  std::deque<InFlight> frames_;
  std::vector<engine::Texture> spare_;
  double heldPixels_ = 0;
};

}  // namespace

std::unique_ptr<Pipeline> makePosePipeline(const Spec& spec, const Context& context, Settings settings) {
  return std::make_unique<PosePipeline>(spec, context, std::move(settings));
}

PoseEstimator::PoseEstimator(const Context& context, const NetworkModel& model, const PeopleModel& detector,
                             const ObjectOptions& options)
    : PipelineBase(makePipeline(poseSpec(), context, PoseSettings{{options, model}, detector})) {}

std::vector<DetectedObject> PoseEstimator::estimate(const cv::Mat& image) { return estimate(exclusiveFrame(image)); }
std::vector<DetectedObject> PoseEstimator::estimate(const TextureView& texture) { return estimate(Frame(texture)); }
std::vector<DetectedObject> PoseEstimator::estimate(const Frame& frame) {
  return pipeline().run(frame).items<DetectedObject>();
}
std::vector<DetectedObject> PoseEstimator::estimate(const Frame& frame, std::span<const cv::Rect2f> boxes) {
  return pipeline().runInBoxes(frame, boxes).items<DetectedObject>();
}
std::vector<DetectedObject> PoseEstimator::collect() { return pipeline().collect().items<DetectedObject>(); }
void PoseEstimator::setThreshold(float threshold) { pipeline().set("threshold", threshold); }

}  // namespace fragsight
