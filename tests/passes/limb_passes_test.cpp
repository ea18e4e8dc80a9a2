#include <opencv2/imgproc.hpp>

#include "passes/limbs/search.hpp"
#include "passes/limbs/selection.hpp"
#include "tests/reference/limbs.hpp"
#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

constexpr int kLeastRank = 100;
constexpr int kSpacing = 10;  // Of the surround's samples, for a limb of 22x13.

/// One image through one round of the search, with every texture left to look at.
struct Search {
  Search(const Schedule& schedule, const cv::Mat& image, int reduction)
      : workspace(context(), {.executor = schedule.executor, .kernels = schedule.kernels}) {
    engine::AppendList list(context().device());
    const TextureView frames = FrameUploader(workspace, 1).upload(image, true).texture;
    const auto plan = LimbSearch(workspace, shapes).run(frames, {{image.size(), reduction}}, 100.0F / 4080, list);
    limbs = selectLimbs(list.read(), *plan, shapes, options).front();
    plane = plan->plane();
    area = {CanvasPlan::offsetOf(plan->sheets().front().patches.front()), plan->images().front().reducedSize()};

    cv::Mat values;
    image.convertTo(values, CV_64F, 1 / 255.0);
    for (int channel = image.channels() - 1; channel >= 0; --channel) channels.emplace_back(channelOf(values, channel));
  }

  [[nodiscard]] cv::Mat read(const char* name) const { return context().read(workspace.texture(name).view()); }

  [[nodiscard]] reference::Bar bar(int shape) const {
    return {options.sizes[shape / 5].length, options.sizes[shape / 5].width, shape % 5 * 36.0};
  }

  /// Of "ranks" or "row_maxima", without the mark of a dark limb.
  [[nodiscard]] cv::Mat_<int> words(const char* name, int shape) const {
    const cv::Mat layer = read(name)(cv::Rect({0, shape / 4 * plane.height}, plane));
    return channelOf(cv::Mat(plane, CV_16UC4, layer.data) & cv::Scalar::all(0x7FFF), shape % 4);
  }

  engine::Device::Scope scope{context().device()};
  engine::Workspace workspace;
  LimbOptions options{.sizes = {{22, 13}, {9.5F, 4}}, .angles = 5, .separation = 0, .maxLimbs = {}};
  std::vector<LimbShape> shapes = shapesFor(options);
  std::vector<Limb> limbs;
  cv::Size plane;
  cv::Rect area;
  std::vector<cv::Mat_<double>> channels;  ///< Red first.
};

void checkMasksAndResponses(const Search& search, int shape) {
  const cv::Size plane = search.plane;
  const cv::Mat mask = reference::edgeMask(search.bar(shape));
  const cv::Mat drawn = channelOf(search.read("kernels")(cv::Rect({0, shape / 4 * plane.height}, plane)), shape % 4);
  const cv::Mat centred = cv::repeat(drawn, 2, 2)(cv::Rect(cv::Point(plane - mask.size() / 2), mask.size()));
  checkClose(centred, mask, 2e-7);
  CHECK(cv::countNonZero(centred) == cv::countNonZero(drawn));

  const cv::Mat responses = search.read("responses");
  for (int channel = 0; channel < std::ssize(search.channels); ++channel) {
    const cv::Point corner(channel * plane.width, (shape % 4 * 3 + shape / 4) * plane.height);
    checkSignalToNoise(responses(search.area + corner),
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
  checkClose(search.words("row_maxima", shape), rowMaxima, 0);

  const std::vector<cv::Point> maxima = reference::maxima(ranks(search.area), kLeastRank);
  CHECK(!maxima.empty());
  std::vector<Limb> listed;
  std::ranges::copy_if(search.limbs, std::back_inserter(listed), [&](const Limb& limb) {
    return limb.width == search.bar(shape).width && limb.angle == search.bar(shape).degrees;
  });
  CHECK(listed.size() == maxima.size());
  for (const cv::Point maximum : maxima) {
    peaks(maximum + search.area.tl()) = 255;
    CHECK(std::ranges::any_of(listed, [&](const Limb& limb) {
      const double shift = cv::norm((limb.from + limb.to) / 2 - cv::Point2f(maximum) - cv::Point2f(0.5F, 0.5F));
      return cvRound(limb.score * 4080) == ranks(search.area)(maximum) && shift < search.bar(shape).length / 4 + 0.2;
    }));
  }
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
      checkClose(search.read("peaks"), peaks, 0);
    }
  }
}

TEST_CASE("the canvas holds the image reduced") {
  for (const Schedule& schedule : {kSchedules.front(), kSchedules.back()}) {
    const Search search(schedule, picture({170, 121}, 3), 3);
    for (int channel = 0; channel < 3; ++channel) {
      cv::Mat whole;
      cv::copyMakeBorder(search.channels[channel], whole, 0, 2, 0, 1, cv::BORDER_REPLICATE);
      cv::resize(whole, whole, {57, 41}, 0, 0, cv::INTER_AREA);
      checkClose(channelOf(search.read("canvas"), channel)(search.area), whole, 1e-6);
    }
  }
}
