#include <opencv2/imgproc.hpp>

#include "tests/support/limb_search.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

constexpr int kSpacing = 10;  // Of the surround's samples, for a limb of 22x13.

void checkMasksAndResponses(const Search& search, int shape) {
  const cv::Mat mask = reference::edgeMask(search.bar(shape));
  const cv::Mat centred = search.mask(shape, mask.size());
  checkClose(centred, mask, 2e-7);
  CHECK(cv::countNonZero(centred) == cv::countNonZero(search.mask(shape, search.plane)));

  for (int channel = 0; channel < std::ssize(search.channels); ++channel) {
    checkSignalToNoise(search.response(shape, channel),
                       reference::edgeResponse(search.channels[channel], search.bar(shape), 0, kSpacing), 100);
  }
}

void checkRanksAndMaxima(const Search& search, int shape, cv::Mat_<uchar>& peaks) {
  const cv::Mat_<int> ranks = search.words("ranks", shape);
  cv::Mat_<double> expected(search.plane, 0);
  expected(search.area) += reference::limbScores(search.channels, search.bar(shape), kSpacing) * 4080;
  checkClose(ranks, expected, 0.51);

  cv::Mat rowMaxima;
  cv::dilate(cv::Mat_<float>(ranks), rowMaxima, cv::Mat::ones(1, 9, CV_8U));
  if (!search.workspace.usesKernels()) checkClose(search.words("row_maxima", shape), rowMaxima, 0);

  const std::vector<cv::Point> maxima = reference::maxima(ranks(search.area), Search::kMinRank);
  CHECK(!maxima.empty());
  std::vector<Limb> listed;
  std::ranges::copy_if(search.limbs, std::back_inserter(listed), [&](const Limb& limb) {
    return limb.width == search.bar(shape).width && limb.angle == search.bar(shape).degrees;
  });
  CHECK(listed.size() == maxima.size());
  for (const cv::Point maximum : maxima) {
    peaks(maximum + search.area.tl()) = 255;
    const cv::Point2d refined =
        reference::refinedCentre(ranks, maximum + search.area.tl(), search.bar(shape)) - cv::Point2d(search.area.tl());
    const cv::Point2d centre(std::clamp(refined.x, 0.0, search.area.width - 1.0) + 0.5,
                             std::clamp(refined.y, 0.0, search.area.height - 1.0) + 0.5);
    CHECK(std::ranges::any_of(listed, [&](const Limb& limb) {
      // Centres are rounded to sixteenths.
      const cv::Vec2d error = cv::Point2d(limb.from + limb.to) / 2 - centre;
      return cvRound(limb.score * 4080) == ranks(search.area)(maximum) && cv::norm(error, cv::NORM_INF) < 0.55 / 16;
    }));
  }
}

/// The canvas holds `inner`, around it the surround of `rim`, and nothing in the fourth channel.
void checkCanvas(const Search& search, int channel, const cv::Mat& inner, const cv::Mat& rim) {
  constexpr int kMargin = 5;
  const cv::Mat expected = reference::surrounded(rim, kMargin, kSpacing);
  inner.copyTo(expected(cv::Rect({kMargin, kMargin}, inner.size())));
  const cv::Mat canvas = search.read("canvas");
  checkClose(channelOf(canvas, channel)({search.area.tl() - cv::Point(kMargin, kMargin), expected.size()}), expected,
             1e-6);
  CHECK(cv::countNonZero(channelOf(canvas, 3)) == 0);
}

}  // namespace

TEST_CASE("each pass of the limb finder agrees with its reference, to the image's edges") {
  for (const Schedule& schedule : kSchedules) {
    for (const int channels : {1, 3}) {
      INFO(schedule.name, ", ", channels, " channels");
      const Search search(schedule, picture({57, 41}, channels), 1);
      cv::Mat_<uchar> peaks(search.plane, 0);
      for (int shape = 0; shape < std::ssize(search.shapes); ++shape) {
        CAPTURE(shape);
        checkMasksAndResponses(search, shape);
        checkRanksAndMaxima(search, shape, peaks);
      }
      // A spare place shares a complex number with a mask whenever their number is odd.
      for (const int spare : {10, 11})
        checkClose(search.mask(spare, search.plane), cv::Mat::zeros(search.plane, CV_32F), 0);
      checkClose(search.read("peaks"), peaks, 0);
    }
  }
}

TEST_CASE("the canvas holds the image reduced, in a surround made of each square's middle pixel") {
  for (const Schedule& schedule : {kSchedules.front(), kSchedules.back()}) {
    const Search search(schedule, picture({170, 121}, 3), 3);
    for (int channel = 0; channel < 3; ++channel) {
      cv::Mat whole;
      cv::copyMakeBorder(search.channels[channel], whole, 0, 2, 0, 1, cv::BORDER_REPLICATE);
      cv::Mat_<double> middles(41, 57);
      middles.forEach([&](double& value, const int* at) { value = whole.at<double>(3 * at[0] + 1, 3 * at[1] + 1); });
      cv::resize(whole, whole, middles.size(), 0, 0, cv::INTER_AREA);
      checkCanvas(search, channel, whole, middles);
    }
  }
}

TEST_CASE("the surround's samples go more than once around a tiny image") {
  cv::Mat image(6, 9, CV_8UC3);
  cv::RNG(1).fill(image, cv::RNG::UNIFORM, 0, 256);
  const Search search(kSchedules.front(), image, 1);
  for (int channel = 0; channel < 3; ++channel)
    checkCanvas(search, channel, search.channels[channel], search.channels[channel]);
}
