#include <opencv2/imgproc.hpp>

#include <fragsight/associator.hpp>
#include <fragsight/camera_motion.hpp>
#include <fragsight/counter.hpp>

#include "passes/common/opencv_geometry.hpp"
#include "passes/identities/assignment.hpp"
#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

using Ids = std::vector<std::optional<int>>;

/// It tries every column for each row from `row` on.
float largestGain(const cv::Mat1f& gains, int row, unsigned taken) {
  if (row == gains.rows) return 0;
  float best = largestGain(gains, row + 1, taken);
  for (int column = 0; column < gains.cols; ++column) {
    if ((taken >> column & 1) == 0)
      best = std::max(best, gains(row, column) + largestGain(gains, row + 1, taken | 1U << column));
  }
  return best;
}

Observation walkerAt(double x, float score = 0.9F, int classId = 0) {
  return {{static_cast<float>(x), 100, 40, 100}, score, classId};
}

/// The events of someone whose feet are at these places, a tenth of a second apart.
std::vector<Event> eventsAlong(Counter counter, const std::vector<cv::Point2f>& feet, int emptyFrames = 0) {
  std::vector<Event> events;
  for (std::size_t frame = 0; frame < feet.size() + emptyFrames; ++frame) {
    std::vector<IdentifiedBox> seen;
    if (frame < feet.size()) seen.push_back({7, {feet[frame] - cv::Point2f(20, 100), cv::Size2f(40, 100)}, "person"});
    std::ranges::copy(counter.update(seen, static_cast<double>(frame) / 10), std::back_inserter(events));
  }
  return events;
}

cv::Mat landscape(int seed) {
  cv::Mat3b coarse(45, 80);
  cv::RNG(seed).fill(coarse, cv::RNG::UNIFORM, 0, 200);
  cv::Mat image;
  cv::resize(coarse, image, {640, 360}, 0, 0, cv::INTER_CUBIC);
  return image;
}

cv::Mat warped(const cv::Mat& image, const cv::Matx23f& motion) {
  cv::Mat moved;
  cv::warpAffine(image, moved, motion, image.size(), cv::INTER_LINEAR, cv::BORDER_REFLECT);
  return moved;
}

double cornerError(const std::optional<cv::Matx23f>& found, const cv::Matx23f& truth) {
  double largest = found ? 0 : 1e9;
  for (const cv::Vec3f& corner : {cv::Vec3f(0, 0, 1), {640, 0, 1}, {0, 360, 1}, {640, 360, 1}})
    largest = std::max(largest, cv::norm((found.value_or(truth) - truth) * corner));
  return largest;
}

}  // namespace

TEST_CASE("an assignment gains as much as the best of all") {
  cv::RNG random(1);
  for (int trial = 0; trial < 300; ++trial) {
    cv::Mat1f gains(random.uniform(1, 7), random.uniform(1, 7), 0.0F);
    std::vector<Pairing> pairings;
    for (int i = 0; i < gains.rows * gains.cols; ++i) {
      if (random.uniform(0, 2) == 0) continue;
      gains(i) = static_cast<float>(random.uniform(1, 9));
      pairings.push_back({i / gains.cols, i % gains.cols, gains(i)});
    }
    const std::vector<int> columns = bestAssignment(pairings, gains.rows, gains.cols);
    float sum = 0;
    for (int row = 0; row < gains.rows; ++row) {
      if (columns[row] >= 0 && std::ranges::count(columns, columns[row]) == 1) sum += gains(row, columns[row]);
    }
    REQUIRE(sum == largestGain(gains, 0, 0));
  }
}

TEST_CASE("two who pass each other keep their ids, at any frame rate") {
  for (const double rate : {4.0, 10.0, 30.0, 120.0}) {
    CAPTURE(rate);
    Associator associator;
    for (int frame = 0; frame < 5 * rate; ++frame) {
      const double time = frame / rate;
      const std::array seen{walkerAt(80 * time), walkerAt(410 - (80 * time))};
      REQUIRE(associator.update(seen, time) == Ids{0, 1});
    }
  }
}

TEST_CASE("a weak detection continues an object and begins none") {
  Associator associator;
  for (int frame = 0; frame < 20; ++frame) {
    const std::array seen{walkerAt(3 * frame, frame < 5 ? 0.9F : 0.3F), walkerAt(400, 0.3F)};
    REQUIRE(associator.update(seen, frame / 30.0) == Ids{0, std::nullopt});
  }
}

TEST_CASE("an id outlasts an occlusion, but not the memory or a change of class") {
  const auto idAfter = [](double gap, int classId) {
    Associator associator;
    for (int frame = 0; frame <= 30; ++frame) associator.update(std::array{walkerAt(3 * frame)}, frame / 30.0);
    associator.update({}, 1 + (gap / 2));
    return associator.update(std::array{walkerAt(90 * (1 + gap), 0.9F, classId)}, 1 + gap).front();
  };
  CHECK(idAfter(1.2, 0) == 0);
  CHECK(idAfter(1.6, 0) == 1);
  CHECK(idAfter(0.1, 5) == 1);
}

TEST_CASE("a camera's jump keeps the ids if it is known") {
  Associator associator;
  const std::array before{walkerAt(100), walkerAt(200)};
  for (int frame = 0; frame < 5; ++frame) associator.update(before, frame / 30.0);
  CHECK(associator.update(std::array{walkerAt(200), walkerAt(300)}, 5 / 30.0, cv::Matx23f(1, 0, 100, 0, 1, 0)) ==
        Ids{0, 1});
}

TEST_CASE("objects end, so an endless stream holds few") {
  Associator associator;
  for (int frame = 0; frame < 3000; ++frame) {
    const int visit = frame / 10;
    associator.update(std::array{walkerAt(visit * 500.0)}, frame / 10.0);
    REQUIRE(associator.objects() <= 3);
  }
  CHECK_THROWS_AS(associator.update({}, 1), Error);
}

TEST_CASE("a line counts by direction, between its ends, and once for one who stands on it") {
  const Counter door({{"door", {100, 200}, {300, 200}}}, {});
  CHECK(eventsAlong(door, {{200, 150}, {200, 180}, {200, 210}, {200, 240}, {200, 190}}) ==
        std::vector<Event>{{Event::Type::Forward, "door", 7, "person", 0.2},
                           {Event::Type::Backward, "door", 7, "person", 0.4}});
  CHECK(eventsAlong(door, {{330, 150}, {330, 180}, {330, 240}, {200, 240}}).empty());
  std::vector<cv::Point2f> loitering(60, {200, 150});
  cv::RNG random(1);
  for (cv::Point2f& feet : std::span(loitering).subspan(2)) feet.y = random.uniform(192.F, 208.F);
  loitering.emplace_back(200, 260);
  CHECK(eventsAlong(door, loitering).size() == 1);
}

TEST_CASE("a zone gives each stay's length, also of one who is lost inside") {
  const Counter hall({}, {{"hall", {{0, 0}, {300, 0}, {300, 300}, {200, 300}, {200, 100}, {0, 100}}}});
  CHECK(eventsAlong(hall, {{50, 200}, {100, 200}, {150, 250}}).empty());
  const std::vector<Event> through = eventsAlong(hall, {{100, 200}, {150, 200}, {250, 200}, {260, 200}, {350, 200}});
  REQUIRE(through.size() == 2);
  CHECK(through[0] == Event{Event::Type::Entered, "hall", 7, "person", 0.2});
  CHECK(through[1] == Event{Event::Type::Left, "hall", 7, "person", 0.4, 0.2});
  const std::vector<Event> lost = eventsAlong(hall, {{250, 200}, {250, 200}, {250, 200}}, 20);
  REQUIRE(lost.size() == 2);
  CHECK(lost[1] == Event{Event::Type::Left, "hall", 7, "person", 0.2, 0.2, true});
  CHECK(eventsAlong(hall, {{250, 200}}, 20).empty());
}

TEST_CASE("the camera's shift, turn and zoom are measured, for each stream apart") {
  cv::Matx23f turn = cv::getRotationMatrix2D({300, 200}, 1.5, 1.02);
  turn(0, 2) += 9;
  const std::array<cv::Matx23f, 2> motions{cv::Matx23f(1, 0, -22.5F, 0, 1, 13), turn};
  for (const Executor executor : kExecutors) {
    CAPTURE(executor);
    CameraMotion camera(context(), executor);
    for (const int stream : {0, 1}) camera.submit(Frame(landscape(stream + 1), {0, stream}));
    // The second frames are brighter, as after a change of exposure.
    for (const int stream : {0, 1})
      camera.submit(Frame(cv::Mat(warped(landscape(stream + 1), motions[stream]) + cv::Scalar::all(40)), {1, stream}));
    CHECK_FALSE(camera.collect());
    CHECK_FALSE(camera.collect());
    for (const cv::Matx23f& motion : motions) CHECK(cornerError(camera.collect(), motion) < 2);
  }
}

TEST_CASE("an object that fills most of the frame, or a blank wall, is not the camera's motion") {
  CameraMotion camera(context());
  const cv::Rect2f bus(0, 0, 400, 360);
  const cv::Mat second = landscape(1);
  warped(landscape(1), {1, 0, 20, 0, 1, 0})(bus).copyTo(second(bus));
  for (const cv::Mat& image : {landscape(1), second, cv::Mat(360, 640, CV_8UC1, 90), cv::Mat(360, 640, CV_8UC1, 90)})
    camera.submit(Frame(image));
  camera.collect();
  CHECK(cornerError(camera.collect(std::array{bus}), cv::Matx23f::eye()) < 2);
  CHECK_FALSE(camera.collect());
  CHECK_FALSE(camera.collect());
}
