#include <fragsight/tracker.hpp>

#include "check.hpp"

using namespace fragsight;

namespace {

static_assert(std::is_same_v<Quad, std::array<cv::Point2f, 4>>);
static_assert(std::is_same_v<KeypointSource, std::function<std::vector<cv::KeyPoint>(const cv::Mat&)>>);

const cv::Rect2f kBox(30, 20, 100, 80);
const Quad kQuad{{{30, 20}, {130, 20}, {130, 100}, {30, 100}}};
const cv::Point2f kShift(4, 3);

void checkTypes() {
  const TrackerOptions usual;
  CHECK(usual.executor == Executor::Auto && usual.cuda == Cuda::Auto && usual.threshold == 0.25F);
  CHECK(usual.classifiers == 60 && usual.selectors == 20 && usual.features == 250 && usual.samples == 40);
  CHECK(as<std::uint32_t>(usual.seed) == 1 && !usual.keypoints && !usual.timePasses);
  const TrackerOptions named{.executor = Executor::Compute,
                             .cuda = Cuda::On,
                             .threshold = 1,
                             .classifiers = 2,
                             .selectors = 3,
                             .features = 4,
                             .samples = 5,
                             .seed = 6,
                             .keypoints = siftKeypoints,
                             .timePasses = true};
  for (const auto& o : {named, TrackerOptions{Executor::Compute, Cuda::On, 1, 2, 3, 4, 5, 6, siftKeypoints, true}}) {
    CHECK(o.executor == Executor::Compute && o.cuda == Cuda::On && o.threshold == 1 && o.classifiers == 2);
    CHECK(o.selectors == 3 && o.features == 4 && o.samples == 5 && o.seed == 6 && o.keypoints && o.timePasses);
  }
  const Track track{.id = 1,
                    .state = TrackState::Lost,
                    .confidence = 2,
                    .quad = kQuad,
                    .box = kBox,
                    .homography = cv::Matx33d::eye(),
                    .keypoints = {kShift}};
  CHECK(track == Track{1, TrackState::Lost, 2, kQuad, kBox, cv::Matx33d::eye(), {kShift}} && track != Track());
  CHECK(Track() == Track{0, TrackState::Tracking, 0});
}

bool hasMoved(const Track& track) {
  const auto& [id, state, confidence, quad, box, homography, keypoints] = track;
  const cv::Vec3d centre = as<cv::Matx33d>(homography) * cv::Vec3d(80, 60, 1);
  return as<int>(id) >= 0 && state == TrackState::Tracking && as<float>(confidence) > 0.25F && confidence <= 1 &&
         near(as<Quad>(quad)[2], kQuad[2] + kShift, 2) && overlap(as<cv::Rect2f>(box), kBox + kShift) > 0.9F &&
         near(centre[0] / centre[2], 84, 1) && as<std::vector<cv::Point2f>>(keypoints).size() >= 4;
}

}  // namespace

void checkTracker() {
  checkTypes();
  const Context context = Context::adopt();
  const cv::Mat before = picture("poster");
  const cv::Mat after = picture("poster-moved");
  const TextureView texture = context.wrap(upload(before));

  Tracker tracker = moved(Tracker(context, {.cuda = Cuda::Off, .timePasses = true}));
  CHECK(std::as_const(tracker).executor() != Executor::Auto && !std::as_const(tracker).usesCuda());
  const auto added = as<Track>(tracker.add(before, kQuad));
  CHECK(added.id == 0 && added.quad == kQuad);
  CHECK(tracker.add(texture, kQuad).id == 1 && tracker.add(before, kBox).id == 2 && tracker.add(texture, kBox).id == 3);
  const auto tracks = as<std::vector<Track>>(tracker.track(after));
  CHECK(tracks.size() == 4 && std::ranges::all_of(tracks, hasMoved));
  checkInspection(context, tracker);
  for (const int id : {0, 1, 2}) tracker.remove(id);
  CHECK_THROWS(Argument, tracker.remove(0));
  CHECK(tracker.track(context.wrap(upload(after))).at(0).id == 3);
  CHECK(hasMoved(tracker.track({upload(withChannels(after, 4)), after.size()}).at(0)));
  tracker.setThreshold(0.5F);
  CHECK(tracker.track(cv::Mat::zeros(after.size(), CV_8U)).at(0).state == TrackState::Lost);

  Tracker plain(context);
  CHECK(plain.add(before, {30, 20, 100, 80}).id == 0 && plain.add(before, cv::Rect(30, 20, 100, 80)).id == 1);
  CHECK(plain.add(before, {{{30, 20}, {130, 20}, {130, 100}, {30, 100}}}).quad == kQuad);
  CHECK(plain.add(before, {kQuad[0], kQuad[1], kQuad[2], kQuad[3]}).quad == kQuad);
  CHECK_THROWS(Argument, plain.add(before, cv::Rect2f()));

  int calls = 0;
  Tracker own(context, {.keypoints = [&](const cv::Mat& grey) {
                ++calls;
                return as<std::vector<cv::KeyPoint>>(siftKeypoints(grey));
              }});
  own.add(before, kBox);
  CHECK(hasMoved(own.track(after).at(0)) && calls >= 2);
}
