#include <opencv2/imgproc.hpp>

#include "passes/tracker/correlation.hpp"
#include "passes/tracker/matching.hpp"
#include "passes/tracker/rectifier.hpp"
#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

double levelBetween(const cv::Mat_<float>& image, cv::Point2d place) {
  const double x = std::clamp(place.x, 0.0, image.cols - 1.0);
  const double y = std::clamp(place.y, 0.0, image.rows - 1.0);
  double sum = 0;
  for (int row = cvFloor(y); row <= cvCeil(y); ++row) {
    for (int column = cvFloor(x); column <= cvCeil(x); ++column)
      sum += (1 - std::abs(column - x)) * (1 - std::abs(row - y)) * image(row, column);
  }
  return sum;
}

}  // namespace

TEST_CASE("a straightened view is bilinear and smoothed, and takes the frame's edge beyond it") {
  const cv::Mat grey = picture({300, 60}, 1)(cv::Rect(3, 2, 290, 50));
  const cv::Mat_<float> levels = grey;
  const Pose pose(0.98, -0.1, -4.3, 0.12, 1.02, -9.6, 1e-5, -2e-4, 1);
  const cv::Size size(309, 43);
  cv::Mat_<double> wider(size + cv::Size(2, 2));
  for (int y = 0; y < wider.rows; ++y) {
    for (int x = 0; x < wider.cols; ++x) wider(y, x) = levelBetween(levels, carry(pose, cv::Point(x - 1, y - 1)));
  }
  const cv::Matx13d binomial(0.25, 0.5, 0.25);
  cv::sepFilter2D(wider, wider, -1, binomial, binomial);
  Rectifier rectifier;
  rectifier.load(grey);
  checkClose(rectifier.view(pose, size), wider(cv::Rect({1, 1}, size)), 0.02);

  // The horizon runs through this one.
  CHECK(cv::checkRange(rectifier.view({1, 0, 0, 0, 1, 0, -0.125, 0, 1}, {40, 20}), true, nullptr, 0, 256));
}

TEST_CASE("a patch's correlation with a window is the plain one, at a pixel and between pixels") {
  const cv::Mat_<float> image = picture({31, 23}, 1);
  cv::Mat_<float> patch(kPatchSide, kPatchSide);
  cv::RNG(1).fill(patch, cv::RNG::NORMAL, 0, 0.1);
  std::vector<float> arranged(patch.total());
  arrange(patch, arranged.data());
  const std::vector<float> zeros(patch.total());
  const auto expectedAt = [&](cv::Point2d corner) {
    cv::Mat_<float> window(patch.size());
    for (int i = 0; i < kPatchSide * kPatchSide; ++i)
      window(i) =
          static_cast<float>(levelBetween(image, corner + cv::Point2d(cv::Point(i % kPatchSide, i / kPatchSide))));
    return doctest::Approx(window.dot(patch) / cv::norm(window - cv::mean(window))).epsilon(1e-3);
  };
  CHECK(correlate(&image(4, 7), image.step1(), arranged.data()) == expectedAt({7, 4}));
  const cv::Vec3f three =
      correlateBetween(&image(4, 7), image.step1(), {0.25F, 0.625F}, {arranged.data(), zeros.data(), arranged.data()});
  CHECK(three[0] == expectedAt({7.25, 4.625}));
  CHECK(three[1] == 0);
  CHECK(three[2] == three[0]);
}

TEST_CASE("a classifier's matches are its three best, the earlier of equals first, and one in place is verified") {
  std::vector<Sample> keypoints(37);
  for (int i = 0; i < 37; ++i) keypoints[i] = {static_cast<float>(i), 7.5F + 60 * static_cast<float>(i), 2, 1, 0};
  cv::Mat_<uchar> scores(3, 37, uchar{159});
  for (const auto& [keypoint, score] : {std::pair(0, 170), {9, 200}, {15, 180}, {16, 180}, {36, 200}})
    scores(0, keypoint) = static_cast<uchar>(score);
  scores(2, 35) = 160;
  const std::array landmarks{keypoints[0], keypoints[1], keypoints[35]};
  const Votes votes{scores, landmarks, keypoints};
  const auto numbersOf = [](const std::vector<Match>& matches) {
    std::vector<int> numbers(matches.size());
    std::ranges::transform(matches, numbers.begin(),
                           [](const Match& match) { return 100 * match.classifier + cvRound(match.found.x); });
    return numbers;
  };
  CHECK(numbersOf(bestMatches(votes)) == std::vector{9, 36, 15, 235});
  CHECK(numbersOf(verifiedMatches(votes, translation({0, 2}))) == std::vector{0, 235});
  CHECK(verifiedMatches(votes, translation({0, 3})).empty());
}
