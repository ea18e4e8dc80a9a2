#include <opencv2/imgproc.hpp>

#include <fragsight/redactor.hpp>

#include "tests/support/support.hpp"
#include "toolkit/following/hidden_regions.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

cv::Mat speckles(cv::Size size, int type) {
  cv::Mat image(size, type);
  cv::RNG(1).fill(image, cv::RNG::UNIFORM, 0, 256);
  return image;
}

cv::Mat redacted(const cv::Mat& image, const std::vector<cv::Rect2f>& boxes, const RedactionOptions& options) {
  cv::Mat copy = image.clone();
  Redactor(context(), options).redact(copy, boxes);
  return copy;
}

const cv::Rect kStriped(20, 10, 48, 96);

/// The first picture has coloured cells under stripes, and the second has their means.
std::pair<cv::Mat, cv::Mat> stripedCells(int cells) {
  cv::Mat blocks;
  cv::resize(speckles({cells, cells}, CV_8UC3) / 2, blocks, kStriped.size(), 0, 0, cv::INTER_NEAREST);
  const cv::Mat image = speckles({90, 120}, CV_8UC3);
  const cv::Mat means = image.clone();
  blocks.copyTo(image(kStriped));
  for (int x = 0; x < kStriped.width; x += 2) image(kStriped).col(x) += cv::Scalar::all(100);
  cv::add(blocks, cv::Scalar::all(50), means(kStriped));
  return {image, means};
}

bool hides(const std::vector<cv::Rect2f>& regions, const cv::Rect2f& box) {
  return std::ranges::any_of(regions,
                             [&](const cv::Rect2f& region) { return (region & box).area() >= 0.99 * box.area(); });
}

}  // namespace

TEST_CASE("a solid fill covers each box and its margin, and nothing else") {
  std::vector<cv::Rect2f> boxes{{-10, -10, 20, 30}, {290, 100, 40, 20}, {500, 500, 20, 20}};
  boxes.reserve(203);
  for (int i = 0; i < 200; ++i) boxes.emplace_back(cv::Rect(20 + (i % 20 * 13), 30 + (i / 20 * 13), 4, 4));
  for (const Executor executor : kExecutors) {
    for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4}) {
      const cv::Mat image = speckles({301, 203}, type);
      const cv::Mat expected = image.clone();
      for (const cv::Rect2f& box : boxes) {
        const cv::Point2f margin = cv::Point2f(1, 1) * std::min(box.width, box.height) / 4;
        expected(cv::Rect(box.tl() - margin, box.br() + margin) & cv::Rect({}, image.size())) =
            cv::Scalar(128, 128, 128, 255);
      }
      CHECK(cv::norm(redacted(image, boxes, {RedactionStyle::Solid, 0.25F, executor}), expected, cv::NORM_INF) == 0);
    }
  }
}

TEST_CASE("blocks are the means of a region's ninths") {
  const auto [image, means] = stripedCells(3);
  for (const Executor executor : kExecutors)
    CHECK(cv::norm(redacted(image, {kStriped}, {RedactionStyle::Pixelate, 0, executor}), means, cv::NORM_INF) == 0);
}

TEST_CASE("a blur runs smoothly between the means of a region's quarters") {
  const auto [image, means] = stripedCells(2);
  for (const Executor executor : kExecutors) {
    const cv::Mat blurred = redacted(image, {kStriped}, {RedactionStyle::Blur, 0, executor})(kStriped);
    for (int i = 0; i < 4; ++i) {
      const cv::Rect centre(12 + (i % 2 * 24), 24 + (i / 2 * 48), 1, 1);
      CHECK(cv::norm(blurred(centre), means(kStriped)(centre), cv::NORM_INF) <= 1);
    }
    // The steepest slope is one and a half times the range of 128 over a cell's side, and rounding adds one.
    CHECK(cv::norm(blurred.colRange(1, 48), blurred.colRange(0, 47), cv::NORM_INF) <= 9);
    CHECK(cv::norm(blurred.rowRange(1, 96), blurred.rowRange(0, 95), cv::NORM_INF) <= 5);
  }
}

TEST_CASE("a moving face stays hidden before it is seen, where it is missed, and after") {
  const auto faceAt = [](int frame) { return cv::Rect2f(cv::Rect(100 + (5 * frame), 50, 40, 40)); };
  following::HiddenRegions regions(0.5);
  for (int frame = 0; frame < 80; ++frame) {
    std::vector<Observation> seen;
    if ((frame >= 10 && frame < 20) || (frame >= 32 && frame < 40)) seen.push_back({faceAt(frame), -0.3F});
    regions.add(frame / 10.0, seen);
    const int due = frame - 15;
    if (due < 0) continue;
    CAPTURE(due);
    const std::vector<cv::Rect2f> hidden = regions.at(due / 10.0);
    CHECK((due >= 5 && due <= 44 ? hides(hidden, faceAt(due)) : hidden.empty()));
  }
}
