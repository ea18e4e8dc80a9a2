#include "passes/fft/fft.hpp"

#include "passes/fft/canvas_plan.hpp"
#include "passes/fft/lengths.hpp"
#include "tests/reference/convolution.hpp"
#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

cv::Mat noise(cv::Size size, int seed) {
  cv::Mat values(size, CV_32FC4);
  cv::RNG(seed).fill(values, cv::RNG::UNIFORM, -1, 1);
  return values;
}

cv::Mat spectrumOf(const cv::Mat& plane) {
  std::vector<cv::Mat> parts;
  cv::split(plane, parts);
  std::vector<cv::Mat> spectra(2);
  for (std::size_t half = 0; half < 2; ++half) {
    cv::merge(&parts[2 * half], 2, spectra[half]);
    spectra[half] = reference::dft(spectra[half]);
  }
  cv::Mat spectrum;
  cv::merge(spectra, spectrum);
  return spectrum;
}

void checkBothWays(const Schedule& schedule, cv::Size plane, cv::Size grid) {
  INFO(schedule.name, ", ", plane.width, "x", plane.height);
  const engine::Device::Scope scope(deviceOf(context()));
  engine::Workspace workspace(context(), {.executor = schedule.executor, .kernels = schedule.kernels});
  const cv::Mat values = noise({plane.width * grid.width, plane.height * grid.height}, plane.area());
  engine::Texture source(deviceOf(context()));
  source.assign(Format::RGBA32F, values);
  Fft fft(workspace);
  fft.plan(plane);

  // With storage to spare. What is written past the last plane would, for any other, race with its neighbour.
  engine::Texture spectra(deviceOf(context()));
  spectra.assign(Format::RGBA32F, cv::Mat::zeros(values.size() + cv::Size(1, 1), CV_32FC4));
  const TextureView storage = spectra.view();
  fft.forward(source, spectra.reshape({Format::RGBA32F, values.size()}));
  const cv::Mat actual = context().read(storage);
  CHECK(cv::countNonZero(actual.row(values.rows).reshape(1)) == 0);
  CHECK(cv::countNonZero(actual.col(values.cols).clone().reshape(1)) == 0);
  for (int index = 0; index < grid.area(); ++index) {
    const cv::Rect area({index % grid.width * plane.width, index / grid.width * plane.height}, plane);
    checkSignalToNoise(actual(area), spectrumOf(values(area)), 120);
  }
  engine::Texture& restored = workspace.texture("restored", {Format::RGBA32F, values.size()});
  fft.inverse(spectra, restored);
  checkSignalToNoise(context().read(restored.view()), values, 120);
}

}  // namespace

TEST_CASE("every plane of a grid is transformed as the definition says, and back") {
  for (const Schedule& schedule : kSchedules) checkBothWays(schedule, {40, 24}, {3, 2});
}

TEST_CASE("so are lengths that use every butterfly, in every place") {
  for (const Schedule& schedule : {kSchedules.front(), kSchedules.back()}) {
    for (const cv::Size plane : {cv::Size(8, 1080), {2048, 16}, {240, 72}}) checkBothWays(schedule, plane, {1, 1});
  }
}

TEST_CASE("a transform is little longer than it must be, and its radices make it up") {
  CHECK(transformLength(550) == 576);
  CHECK(transformLength(1062) == 1080);
  for (int least = 1; least <= kLongestTransform; ++least) {
    const int length = transformLength(least);
    REQUIRE((length >= least && length <= least * 1.2 + kTransformGrain && length <= kLongestTransform));
    int product = 1;
    for (const KernelRadix radix : kernelRadices(length)) product *= radix.points();
    REQUIRE(product == length);
    // Every device has groups of this many threads.
    for (const KernelRadix radix : kernelRadices(length)) REQUIRE(length / radix.points() <= 1024);
  }
}

TEST_CASE("a canvas reports each pixel once, with all that it needs around it and no patch on another") {
  cv::RNG random(5);
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    const CanvasNeeds needs{{random.uniform(0, 600), random.uniform(0, 40)}, random.uniform(0, 30), 1 + trial * trial};
    std::vector<CanvasImage> images(trial % 2 == 0 ? 1 : random.uniform(2, 9));
    for (CanvasImage& image : images)
      image = {{random.uniform(1, 3000), random.uniform(1, trial % 3 == 0 ? 3000 : 90)}, random.uniform(1, 3)};
    const CanvasPlan plan(images, needs);
    REQUIRE(std::max(plan.plane().width, plan.plane().height) <= kLongestTransform);

    std::vector<cv::Mat_<uchar>> counts;
    counts.reserve(images.size());
    for (const CanvasImage& image : images) counts.emplace_back(image.reducedSize(), 0);
    for (const Sheet& sheet : plan.sheets()) {
      cv::Mat_<uchar> taken(plan.plane(), 0);
      for (const Patch& patch : sheet.patches) {
        const auto& [image, valid, reported] = plan.tile(patch);
        const auto around = [](cv::Rect area, cv::Size by) { return area - cv::Point(by) + by * 2; };
        counts[image](reported) += 1;
        REQUIRE(cv::countNonZero(taken(cv::Rect(patch.origin, patch.area.size()))) == 0);
        taken(cv::Rect(patch.origin, patch.area.size())) = 1;
        REQUIRE((around(valid, needs.reach) | patch.area) == patch.area);
        REQUIRE(valid == (around(reported, {needs.context, needs.context}) & cv::Rect({}, counts[image].size())));
      }
    }
    for (const cv::Mat& count : counts) REQUIRE(cv::countNonZero(count != 1) == 0);
  }
}
