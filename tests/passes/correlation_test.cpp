#include "engine/device.hpp"
#include "engine/texture.hpp"
#include "passes/core/shapes.hpp"
#include "tests/support/cards.hpp"
#include "tests/support/figures.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

const TrackerOptions kFilterAlone{.method = TrackMethod::Correlation};

/// A tracker that has been shown the figure.
struct Walk {
  explicit Walk(const TrackerOptions& options = kFilterAlone) : tracker(context(), options) {
    tracker.add(street({figure}), figure.box());
  }
  Track see(const cv::Mat& frame) { return tracker.track(frame).at(0); }
  cv::Mat next(cv::Point2f by = {}) {
    figure.centre += by;
    figure.phase += 0.6;
    return street({figure}, ++frames);
  }
  void follow(int steps, cv::Point2f by) {
    for (int i = 0; i < steps; ++i) {
      const Track track = see(next(by));
      checkOn(track, figure.box());
    }
  }

  Figure figure;
  Tracker tracker;
  int frames = 1;
};

bool hasTexture(const Tracker& tracker, const char* name) {
  return std::ranges::count(tracker.textureNames(), name) > 0;
}

}  // namespace

TEST_CASE("a walking figure is followed as it grows and widens, by default too, and alike by both executors") {
  std::vector<cv::Rect2f> ends;
  for (const TrackerOptions& options :
       {TrackerOptions{.executor = Executor::Fragment, .method = TrackMethod::Correlation},
        TrackerOptions{.executor = Executor::Compute, .method = TrackMethod::Correlation}, TrackerOptions()}) {
    Walk walk(options);
    for (int i = 0; i < 24; ++i) {
      walk.figure.size = {walk.figure.size.width * 1.02F, walk.figure.size.height * 1.008F};
      walk.follow(1, {4, 1});
    }
    const Track track = walk.see(walk.next());
    // The width lags, since most of the figure's upright edges are near its middle.
    CHECK(track.box.width > 1.25 * Figure().size.width);
    CHECK(track.box.height == doctest::Approx(walk.figure.size.height).epsilon(0.1));
    Quad carried;
    cv::perspectiveTransform(quadOf(Figure().box()), carried, track.homography);
    for (int corner = 0; corner < 4; ++corner) CHECK(cv::norm(carried[corner] - track.quad[corner]) < 1e-3);
    ends.push_back(track.box);
  }
  CHECK(cv::jaccardDistance(ends[0], ends[1]) < 0.02);
}

TEST_CASE_FIXTURE(Walk, "fast motion, of up to three times its width in a frame, never loses it") {
  follow(3, {2, 0});
  for (const cv::Point2f leap : {cv::Point2f(45, 0), {90, -30}, {60, 60}, {-90, 10}, {-20, -80}}) follow(1, leap);
}

TEST_CASE_FIXTURE(Walk, "behind a pillar it is lost, and it is found on the other side") {
  const cv::Rect pillar(125, 0, 70, 240);
  while (figure.centre.x < 240) {
    cv::Mat frame = next({5, 0});
    picture(pillar.size(), 3, 4).copyTo(frame(pillar));
    const Track track = see(frame);
    const float covered = (figure.box() & cv::Rect2f(pillar)).area() / figure.box().area();
    CAPTURE(figure.centre.x);
    if (covered == 1) CHECK(track.state == TrackState::Lost);
    if (covered == 0) checkOn(track, figure.box(), 0.5);
  }
}

TEST_CASE_FIXTURE(Walk, "it is found again anywhere in the frame, and at another size") {
  follow(6, {2, 0});
  for (const auto& [place, zoom] : {std::pair(cv::Point2f(290, 40), 1.F), {{30, 190}, 1.45F}}) {
    const cv::Rect2f last = see(next()).box;
    for (int i = 0; i < 6; ++i) {
      const Track track = see(street({}, i));
      CHECK(track.state == TrackState::Lost);
      CHECK(track.box == last);
    }
    figure.centre = place;
    figure.size *= zoom;
    for (int i = 0; i < 4 && zoom != 1; ++i) see(next());
    follow(2, {});
  }
}

TEST_CASE("unrelated scenes give no track, and teach the filter nothing") {
  const auto afterGap = [](int gap) {
    Walk walk;
    walk.follow(5, {3, 0});
    for (int i = 0; i < gap; ++i) {
      CAPTURE(i);
      const cv::Mat other = i % 3 == 0 ? footballer()(cv::Rect(i, 4 * i, 200, 200)).clone() : picture({320, 240}, 3, i);
      const Track track = walk.see(other);
      CHECK(track.state == TrackState::Lost);
      CHECK(track.confidence < 0.2);
    }
    CHECK(walk.see(cv::Mat(100, 150, CV_8U, cv::Scalar(0))).confidence == doctest::Approx(0));
    walk.follow(1, {});
    return context().read(walk.tracker.texture("histograms"));
  };
  checkClose(afterGap(15), afterGap(0), 0.002);
}

TEST_CASE("a lost figure does not take the place of its tracked twin") {
  Figure first;
  const Figure twin{.centre = {150, 130}};
  Tracker tracker(context(), kFilterAlone);
  for (const Figure& figure : {first, twin}) tracker.add(street({first, twin}), figure.box());
  for (int i = 0; i < 5; ++i) CHECK(tracker.track(street({twin}, i)).at(0).state == TrackState::Lost);
  first.centre = {60, 150};
  const std::vector<Track> tracks = tracker.track(street({first, twin}));
  checkOn(tracks.at(0), first.box());
  checkOn(tracks.at(1), twin.box());
}

TEST_CASE("among many objects that come and go, each is tracked as if alone") {
  Walk alone;
  Walk crowded;
  crowded.tracker.remove(0);
  const cv::Mat first = street({Figure()});
  const auto addOther = [&](int i) {
    crowded.tracker.add(first, cv::Rect(130 + (i % 7 * 9), 40 + (i / 7 * 9), 50, 50));
  };
  // More than learn together.
  for (int i = 0; i < 33; ++i) addOther(i);
  const int id = crowded.tracker.add(first, Figure().box()).id;
  for (int i = 0; i < 4; ++i) {
    const cv::Mat frame = alone.next({4, 2});
    Track expected = alone.see(frame);
    expected.id = id;
    CHECK(std::ranges::count(crowded.tracker.track(frame), expected) == 1);
    for (int gone = 1; gone <= 8; ++gone) crowded.tracker.remove((8 * i) + gone);
    addOther(i);
  }
}

TEST_CASE("a texture, upside down, gives the image's track; a turned quad keeps its turn; memory stays flat") {
  const engine::Device::Scope scope(deviceOf(context()));
  engine::Texture texture(deviceOf(context()));
  Walk walk;
  Tracker ofTexture(context(), kFilterAlone);
  const Quad diamond{{{80, 80}, {110, 120}, {80, 160}, {50, 120}}};
  ofTexture.add(street({Figure()}), Figure().box());
  ofTexture.add(street({Figure()}), diamond);
  std::size_t settled = 0;
  for (int i = 1; i <= 9; ++i) {
    cv::Mat frame = walk.next({2, 1});
    const Track expected = walk.see(frame);
    cv::cvtColor(frame, frame, cv::COLOR_BGR2RGBA);
    cv::flip(frame, frame, 0);
    texture.assign(Format::RGBA8, frame);
    texture.setBottomUp(true);
    const std::vector<Track> tracks = ofTexture.track(texture.view());
    checkOn(tracks.at(0), expected.box, 0.95);
    CHECK(cv::norm(tracks.at(1).quad[0] - diamond[0] - cv::Point2f(2, 1) * i) < 5);
    if (i == 4) settled = context().allocatedBytes();
  }
  CHECK(context().allocatedBytes() == settled);
}

TEST_CASE("the filter takes a small or plain object that keypoints refuse, but not a flat patch or an edge") {
  const auto ballAt = [](cv::Point place) {
    cv::Mat frame(120, 160, CV_8UC3, cv::Scalar(60, 140, 70));
    frame.rowRange(90, 120) = cv::Scalar::all(20);
    cv::circle(frame, place, 5, cv::Scalar::all(240), cv::FILLED, cv::LINE_AA);
    return frame;
  };
  const cv::Rect2f ball(34.5F, 34.5F, 11, 11);
  checkError(
      [&] {
        Tracker(context(), {.method = TrackMethod::Keypoints}).add(ballAt({40, 40}), ball);
      },
      ErrorKind::Argument, {"too small"});
  Tracker tracker(context());
  for (const auto& [box, reason] : {std::pair(cv::Rect2f(90, 20, 40, 40), "too plain"),
                                    {{90, 75, 30, 30}, "too plain"},
                                    {{38, 35, 4, 11}, "too small"}})
    checkError([&, &box = box] { tracker.add(ballAt({40, 40}), box); }, ErrorKind::Argument, {reason});
  CHECK(tracker.add(ballAt({40, 40}), ball).id == 0);
  for (int i = 1; i < 6; ++i)
    checkOn(tracker.track(ballAt({40 + (9 * i), 40 + i})).at(0), ball + cv::Point2f(9, 1) * i);
}

TEST_CASE("each method runs only its own passes") {
  for (const TrackMethod method : {TrackMethod::Keypoints, TrackMethod::Correlation}) {
    Tracker tracker(context(), {.method = method});
    tracker.add(shot({Card()}), Card().quad());
    CHECK(tracker.track(shot({Card()})).at(0).keypoints.empty() == (method == TrackMethod::Correlation));
    for (const char* name : {"integral", "hessians"})
      CHECK(hasTexture(tracker, name) == (method == TrackMethod::Keypoints));
    CHECK(hasTexture(tracker, "filters") == (method == TrackMethod::Correlation));
  }
}

TEST_CASE("by default a card has the keypoints' corners, the filter's while it is bent, and then theirs again") {
  Card card{.centre = {90, 120}};
  Tracker both(context());
  Tracker paper(context(), {.method = TrackMethod::Keypoints});
  for (Tracker* tracker : {&both, &paper}) tracker->add(shot({card}), card.quad());
  for (int i = 0; i < 14; ++i) {
    card.turn += 4;
    const cv::Mat frame = shot({card}, i);
    CHECK(both.track(frame) == paper.track(frame));
  }
  for (int i = 0; i < 6; ++i) {
    card.centre.x += 12;
    cv::Mat_<cv::Vec2f> ripples(240, 320);
    ripples.forEach([&](cv::Vec2f& from, const int* at) {
      from = cv::Vec2d(at[1] + (5 * std::sin((at[0] / 5.0) + i)), at[0] + (5 * std::sin((at[1] / 5.0) - i)));
    });
    cv::Mat frame;
    cv::remap(shot({card}, i), frame, ripples, {}, cv::INTER_LINEAR, cv::BORDER_REFLECT);
    CHECK(paper.track(frame).at(0).state == TrackState::Lost);
    checkOn(both.track(frame).at(0), card, 12);
  }
  const Track track = both.track(shot({card})).at(0);
  checkOn(track, card);
  CHECK(!track.keypoints.empty());
}
