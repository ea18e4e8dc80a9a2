#include <opencv2/imgproc.hpp>

#include "tests/reference/keypoints.hpp"
#include "tests/support/float_frame.hpp"
#include "tests/support/keypoint_rig.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

void checkIntegral(Rig& rig, IntegralImage& integral, const cv::Mat& image) {
  CAPTURE(image.size());
  rig.frame.load(image);
  const cv::Mat_<int> sums = context().read(integral.run(rig.frame.texture()).view());
  cv::Mat_<double> exact;
  cv::integral(image, exact, CV_64F);
  REQUIRE(sums.size() == exact.size());
  CHECK(std::equal(sums.begin(), sums.end(), exact.begin(), [](int sum, double whole) {
    return static_cast<std::uint32_t>(sum) == static_cast<std::uint32_t>(static_cast<std::uint64_t>(whole));
  }));
}

double turnBetween(double degrees, double other) { return std::abs(std::remainder(degrees - other, 360)); }

}  // namespace

TEST_CASE("a float texture is clamped and rounded, and one of colour made grey as OpenCV does") {
  for (const Executor executor : kExecutors) {
    Rig rig(executor);
    engine::Texture texture(deviceOf(context()));
    for (const bool colour : {false, true}) {
      FloatFrame frame(colour ? 4 : 1);
      texture.assign(colour ? Format::RGBA32F : Format::R32F, frame.values);
      rig.frame.load(Frame(texture.view()));
      if (colour) cv::cvtColor(frame.levels, frame.levels, cv::COLOR_RGBA2GRAY);
      checkClose(rig.frame.pixels(), frame.levels, 0);
    }
  }
}

TEST_CASE("the integral image is exact at any size and radix") {
  for (const Executor executor : kExecutors) {
    Rig rig(executor);
    for (const int radix : {4, 32}) {
      IntegralImage integral(rig.workspace, radix);
      for (const cv::Size size : {cv::Size(2, 2), {3, 4}, {32, 31}, {33, 64}, {1025, 5}, {7, 1024}, {131, 97}})
        checkIntegral(rig, integral, picture(size, 1));
    }
  }
}

TEST_CASE("it is exact at 4K, and past 2^32 wraps around") {
  Rig rig(Executor::Auto);
  for (const cv::Size size : {cv::Size(3840, 2160), {5000, 3500}}) {
    cv::Mat bright(size, CV_8U);
    cv::RNG(1).fill(bright, cv::RNG::UNIFORM, 250, 256);
    checkIntegral(rig, rig.integral, bright);
  }
}

TEST_CASE("Hessian responses match box filters on the pixels, in every octave and up to the border") {
  const cv::Mat image = picture({203, 171}, 1);
  for (const Executor executor : kExecutors) {
    Rig rig(executor);
    rig.find(image);
    const cv::Mat_<cv::Vec2f> atlas = context().read(rig.workspace.texture("hessians").view());
    for (const auto& [spacing, corner] :
         {std::pair(2, cv::Point(0, 0)), {4, {102, 0}}, {8, {102, 43}}, {16, {102, 43 + 22}}}) {
      cv::Mat_<cv::Vec2d> expected((image.size() + cv::Size(spacing - 1, spacing - 1)) / spacing);
      expected.forEach([&](cv::Vec2d& pair, const int* at) {
        for (const int i : {0, 1})
          pair[i] = reference::hessian(image, cv::Point(at[1], at[0]) * spacing, (i + 2) * spacing + 1).value_or(1e30F);
      });
      checkClose(atlas(cv::Rect(corner, expected.size())), expected, 1e-3);
    }
  }
}

TEST_CASE("keypoints match the reference in number, order, place, scale and orientation") {
  cv::Mat grey;
  cv::cvtColor(footballer()(cv::Rect(130, 40, 215, 230)), grey, cv::COLOR_BGR2GRAY);
  const std::vector<reference::Peak> peaks = reference::peaks(grey);
  REQUIRE(peaks.size() > 150);
  for (const Executor executor : kExecutors) {
    const std::vector<cv::KeyPoint> found = Rig(executor).find(grey);
    REQUIRE(found.size() == peaks.size());
    int turnedOtherwise = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      CAPTURE(i);
      CHECK(std::abs(found[i].response - peaks[i].response) < 1e-3);
      CHECK(cv::norm(cv::Point2d(found[i].pt) - peaks[i].place) < 0.01);
      CHECK(std::abs(found[i].size / 2 - peaks[i].scale) < 1e-3);
      turnedOtherwise += static_cast<int>(
          turnBetween(found[i].angle, reference::orientation(grey, found[i].pt, found[i].size / 2.0)) > 0.05);
    }
    CHECK(turnedOtherwise <= 1);  // A sample can lie on the very line between two pixels.
  }
}

TEST_CASE("a blob is found between the grid positions, at a scale that follows its size and facing the light") {
  for (const Executor executor : kExecutors) {
    Rig rig(executor);
    for (const double sigma : {3.5, 7.0, 14.0, 24.0}) {
      const cv::Point2d centre(150.7, 140.4);
      const double light = 25 * sigma;
      const cv::Point2d slope = cv::Point2d(std::cos(light * CV_PI / 180), std::sin(light * CV_PI / 180)) * 3 / sigma;
      cv::Mat_<uchar> image(290, 300);
      image.forEach([&](uchar& level, const int* at) {
        const cv::Point2d offset = cv::Point2d(at[1], at[0]) - centre;
        const double ramp = std::clamp(slope.dot(offset), -20.0, 20.0);
        level = cv::saturate_cast<uchar>(160 + 4 * ramp - 70 * std::exp(-offset.dot(offset) / (2 * sigma * sigma)));
      });
      const cv::KeyPoint best = rig.find(image).at(0);
      INFO(sigma, ": ", best.pt, ", ", best.size, ", ", best.angle);
      CHECK(cv::norm(cv::Point2d(best.pt) - centre) < 0.06 * sigma);
      CHECK(std::abs(best.size / 2 / sigma - 0.7) < 0.1);
      CHECK(turnBetween(best.angle, light) < 12);
    }
    CHECK(rig.find(cv::Mat(100, 100, CV_8U, cv::Scalar(255))).empty());
    CHECK(rig.find(picture({2, 3}, 1)).empty());
  }
}

TEST_CASE("a blob midway between four grid positions, which all answer alike, is one keypoint") {
  cv::Mat image(64, 64, CV_8U, cv::Scalar(200));
  image(cv::Rect(28, 28, 7, 7)) = 40;
  for (const Executor executor : kExecutors) {
    const std::vector<cv::KeyPoint> found = Rig(executor).find(image);
    CHECK(cv::norm(found.at(0).pt - cv::Point2f(31, 31)) < 0.5);
    CHECK(std::ranges::count(found, found[0].response, &cv::KeyPoint::response) == 1);
  }
}

TEST_CASE("only the strongest are kept of too many") {
  cv::Mat noise(260, 300, CV_8U);
  cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 256);
  cv::resize(noise, noise, {}, 5, 5);
  const std::vector<cv::KeyPoint> found = Rig(Executor::Auto).find(noise);
  CHECK(found.size() == KeypointFinder::kMaxCount);
  CHECK(std::ranges::is_sorted(found, std::greater(), &cv::KeyPoint::response));
  CHECK(found.back().response > 6);
}
