#include "engine/device.hpp"
#include "engine/texture.hpp"
#include "tests/support/cards.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// A tracker that has been shown the card.
struct Shown {
  explicit Shown(const TrackerOptions& options = {}) : tracker(context(), options) {
    tracker.add(shot({card}), card.quad());
  }
  Track see(const cv::Mat& frame) { return tracker.track(frame).at(0); }
  Track step() { return see(shot({card}, ++frames)); }

  Card card;
  Tracker tracker;
  int frames = 1;
};

void checkLost(const Track& track) {
  CHECK(track.state == TrackState::Lost);
  CHECK(track.confidence < 0.2);
  CHECK(track.keypoints.empty());
}

}  // namespace

TEST_CASE_FIXTURE(Shown, "a full turn, after which the object is where it began") {
  for (int i = 1; i <= 45; ++i) {
    CAPTURE(i);
    card.turn = 8 * i;
    const Track track = step();
    checkOn(track, card);
    CHECK(track.keypoints.size() >= 12);
  }
  checkOn(step(), Card(), 0.2);
}

TEST_CASE_FIXTURE(Shown, "scale from 0.5 to 2") {
  for (int i = 1; i <= 36; ++i) {
    card.zoom = std::exp2((std::abs(i - 12) - 12) / 12.0);
    CAPTURE(card.zoom);
    checkOn(step(), card);
  }
}

TEST_CASE_FIXTURE(Shown, "tilt, with a homography that carries the first view's points") {
  for (int i = 1; i <= 20; ++i) {
    card.tilt = 3 * i;
    card.turn = i;
    CAPTURE(card.tilt);
    const Track track = step();
    checkOn(track, card);
    Quad carried;
    cv::perspectiveTransform(Card().quad(), carried, track.homography);
    for (int corner = 0; corner < 4; ++corner) CHECK(cv::norm(carried[corner] - track.quad[corner]) < 1e-3);
    CHECK(track.homography(2, 2) == doctest::Approx(1));
  }
}

TEST_CASE_FIXTURE(Shown, "light that dims, glares and falls unevenly") {
  for (int i = 1; i <= 24; ++i) {
    CAPTURE(i);
    card.centre.x += 2;
    cv::Mat_<uchar> frame = shot({card}, i);
    const double swing = std::sin(i * CV_PI / 12);
    frame.forEach([&](uchar& level, const int* at) {
      level = cv::saturate_cast<uchar>(level * std::exp2(1.2 * swing - 0.6 + (at[0] - 120) * swing / 100) + 20 * swing);
    });
    checkOn(see(frame), card);
  }
}

TEST_CASE_FIXTURE(Shown, "half covered, it is tracked with about half the confidence, and the cover is not learnt") {
  const cv::Mat cover = picture({70, 140}, 1, 5);
  for (int i = 0; i < 40; ++i) {
    CAPTURE(i);
    card.centre.y += std::cos(i / 3.0);
    cv::Mat frame = shot({card}, i);
    cover.copyTo(frame(cv::Rect(160, cvRound(card.centre.y) - 70, 70, 140)));
    const Track track = see(frame);
    checkOn(track, card, 2.5);
    CHECK(std::abs(track.confidence - 0.5) < 0.2);
    for (const cv::Point2f keypoint : track.keypoints) CHECK(keypoint.x < 168);
  }
  cv::Mat coverAlone = shot({});
  cover.copyTo(coverAlone(cv::Rect(160, 50, 70, 140)));
  checkLost(see(coverAlone));
  CHECK(step().confidence > 0.9);
}

TEST_CASE_FIXTURE(Shown, "wholly covered it is lost, and it is found again anywhere, turned and scaled") {
  for (int i = 0; i < 5; ++i) step();
  for (const Card& back : {Card{.centre = {60, 70}, .turn = 140}, Card{.centre = {240, 150}, .turn = -70, .zoom = 1.5},
                           Card{.centre = {60, 180}, .turn = 20, .tilt = 25, .zoom = 0.8}}) {
    const Quad last = step().quad;
    for (int i = 0; i < 4; ++i) {
      const Track track = see(picture({320, 240}, 1, 10 + i));
      checkLost(track);
      CHECK(track.quad == last);
    }
    card = back;
    checkOn(step(), card);
  }
}

TEST_CASE_FIXTURE(Shown, "it leaves the frame, and comes back on the other side") {
  for (card.centre.x = 170; card.centre.x < 320; card.centre.x += 10) checkOn(step(), card, 2.5);
  card.centre.x = 370;
  checkLost(step());
  card.centre = {20, 100};
  checkOn(step(), card, 2.5);
}

TEST_CASE("nothing is learnt while it is lost, nor from a black frame") {
  const auto afterGap = [](int gap) {
    Shown shown;
    shown.step();
    checkLost(shown.see(cv::Mat(240, 320, CV_8U, cv::Scalar(0))));
    for (int i = 0; i < gap; ++i) checkLost(shown.see(picture({320, 240}, 1, 20 + i)));
    shown.card = {.centre = {220, 90}, .turn = 50};
    return std::array{shown.step(), shown.step(), shown.step()};
  };
  const auto tracks = afterGap(0);
  CHECK(tracks[0].state == TrackState::Tracking);
  CHECK(afterGap(12) == tracks);
}

TEST_CASE("learning recognises more of a view that the first did not show") {
  Shown patient;
  for (patient.card.tilt = 5; patient.card.tilt < 55; patient.card.tilt += 5) patient.step();
  const std::size_t before = patient.step().keypoints.size();
  for (int i = 0; i < 40; ++i) patient.step();
  CHECK(patient.step().keypoints.size() >= before + 10);
}

TEST_CASE("several objects are each tracked as if alone, and the same seed gives the same tracks") {
  const std::vector<Track> tracks = eventfulTracks({});
  CHECK(tracks.size() == 2 + 2 * 13 + 3);
  CHECK(tracks.back().id == 1);
  CHECK(eventfulTracks({.timePasses = true}) == tracks);
  CHECK(eventfulTracks({.seed = 2}) != tracks);

  Shown alone;
  Shown joined;
  joined.tracker.add(shot({joined.card}), cv::Rect2f(10, 10, 80, 80));
  for (int i = 0; i < 4; ++i) CHECK(alone.step() == joined.step());
}

TEST_CASE("both executors, and other sizes of classifier, find the same places") {
  // In software the automatic choice sums the integral image on the host, which must change nothing.
  const Executor chosen = Tracker(context()).executor();
  for (const Executor executor : kExecutors) {
    const std::vector<Track> tracks = eventfulTracks({.executor = executor});
    if (executor == chosen) CHECK(tracks == eventfulTracks({}));
  }
  eventfulTracks({.classifiers = 33, .selectors = 31, .features = 97, .samples = 64});
}

TEST_CASE("the keypoints can be replaced") {
  std::vector<cv::KeyPoint> extra;
  Shown shown({.keypoints = [&](const cv::Mat& grey) {
    std::vector<cv::KeyPoint> keypoints = siftKeypoints(grey);
    keypoints.insert(keypoints.end(), extra.begin(), extra.end());
    return keypoints;
  }});
  shown.card = {.centre = {70, 80}, .turn = 100, .zoom = 1.2};
  checkOn(shown.step(), shown.card);
  CHECK(std::ranges::count(shown.tracker.textureNames(), "hessians") == 0);
  extra = {{0, 0, 1e5F}, {320, 240, 0.1F}};
  checkOn(shown.step(), shown.card);
  extra = {{NAN, 0, 4}};
  checkError([&] { shown.step(); }, ErrorKind::Argument, {"keypoint's x"});
}

TEST_CASE("colour images and textures give what their grey does, and no memory is taken after the first frames") {
  const std::size_t unused = context().allocatedBytes();
  {
    const engine::Device::Scope scope(deviceOf(context()));
    engine::Texture texture(deviceOf(context()));
    Shown ofGrey;
    Shown ofColour;
    Shown ofTexture;
    std::size_t settled = 0;
    for (int i = 0; i < 12; ++i) {
      cv::Mat frame = shot({Card{.turn = 3.0 * i}}, i);
      const Track expected = ofGrey.see(frame);
      cv::cvtColor(frame, frame, cv::COLOR_GRAY2BGRA);
      CHECK(ofColour.see(frame) == expected);
      cv::flip(frame, frame, 0);
      texture.assign(Format::RGBA8, frame);
      TextureView view = texture.view();
      view.bottomUp = true;
      CHECK(ofTexture.tracker.track(view).at(0) == expected);
      if (i == 4) settled = context().allocatedBytes();
    }
    CHECK(context().allocatedBytes() == settled);
  }
  CHECK(context().allocatedBytes() == unused);
}

TEST_CASE("a box that cannot be tracked is refused with the reason, and harms no other") {
  Shown shown({.method = TrackMethod::Keypoints});
  cv::Mat frame = shot({shown.card});
  cv::RNG(1).fill(frame(cv::Rect(0, 0, 90, 90)), cv::RNG::NORMAL, 120, 3);
  frame(cv::Rect(0, 120, 100, 60)) = 30;
  frame(cv::Rect(0, 180, 100, 60)) = 200;
  const auto checkRefused = [&](const auto& outline, const char* reason) {
    checkError([&] { shown.tracker.add(frame, outline); }, ErrorKind::Argument, {reason});
  };
  checkRefused(cv::Rect2f(100, 100, 0, 50), "empty");
  checkRefused(cv::Rect2f(400, 100, 50, 50), "outside");
  checkRefused(cv::Rect2f(-60, 100, 50, 50), "outside");
  checkRefused(cv::Rect2f(150, 100, 9, 50), "too small");
  checkRefused(cv::Rect2f(315, 100, 90, 50), "too small");
  checkRefused(cv::Rect2f(10, 10, 60, 60), "too plain");
  checkRefused(cv::Rect2f(20, 150, 50, 60), "too plain");
  checkRefused(cv::Rect2f(NAN, 10, 60, 60), "corner");
  checkRefused(Quad{{{100, 50}, {200, 50}, {100, 150}, {200, 150}}}, "not convex");
  checkRefused(Quad{{{158, 20}, {162, 20}, {300, 220}, {20, 220}}}, "nearly a triangle");
  checkError([&] { shown.tracker.remove(1); }, ErrorKind::Argument, {"id 1"});
  checkError([&] { shown.see(cv::Mat(1, 50, CV_8U)); }, ErrorKind::Argument, {"50x1"});
  checkError([] { Tracker(context(), {.samples = 65}); }, ErrorKind::Argument, {"samples"});
  checkOn(shown.step(), shown.card);
  CHECK(shown.tracker.add(frame, shown.card.quad()).id == 1);
}

TEST_CASE("a box given backwards, a quad the other way round and an object partly outside are accepted") {
  Card card{.centre = {15, 120}};
  Tracker tracker(context());
  const cv::Mat first = shot({card});
  const Quad quad = card.quad();
  CHECK(tracker.add(first, cv::Rect2f(55, 170, -80, -100)).box == cv::Rect2f(-25, 70, 80, 100));
  tracker.add(first, Quad{quad[3], quad[2], quad[1], quad[0]});
  card.centre = {170, 130};
  std::vector<Track> tracks = tracker.track(shot({card}, 2));
  std::ranges::reverse(tracks.at(1).quad);
  for (const Track& track : tracks) checkOn(track, card);
}

TEST_CASE_FIXTURE(Shown, "a look-alike in full view does not take the track from an object that is half covered") {
  const Card lookAlike{.centre = {55, 110}};
  for (int i = 0; i < 8; ++i) {
    cv::Mat frame = shot({card, lookAlike}, i);
    frame(cv::Rect(200 - 6 * i, 60, 60, 120)) = 90;
    checkOn(see(frame), card, 2.5);
  }
}

TEST_CASE("nor does a lost object take the place of its tracked look-alike") {
  Card first{.centre = {70, 120}};
  const Card second{.centre = {240, 120}};
  Tracker tracker(context());
  for (const Card& card : {first, second}) tracker.add(shot({first, second}), card.quad());
  for (int i = 0; i < 3; ++i) checkLost(tracker.track(shot({second}, i)).at(0));
  first = {.centre = {110, 70}, .turn = 60};
  const std::vector<Track> tracks = tracker.track(shot({first, second}));
  checkOn(tracks.at(0), first);
  checkOn(tracks.at(1), second);
}

TEST_CASE("an object that is little but edges is not seen in every other edge") {
  cv::Mat first(240, 320, CV_8U, cv::Scalar(200));
  for (const cv::Point centre : {cv::Point(160, 60), {110, 160}, {215, 150}})
    cv::circle(first, centre, 36, 50, cv::FILLED);
  Tracker tracker(context());
  tracker.add(first, cv::Rect2f(115, 75, 90, 90));
  for (int i = 0; i < 24; ++i) {
    CAPTURE(i);
    cv::Mat other = picture({320, 240}, 1, 30 + i / 2);
    cv::circle(other, {160, 60}, 36, 0, cv::FILLED);
    checkLost(tracker.track(other).at(0));
  }
  CHECK(cv::norm(tracker.track(first).at(0).box.tl() - cv::Point2f(115, 75)) < 0.5);
}
