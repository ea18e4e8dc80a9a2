#include "passes/fft/fft.hpp"

#include "passes/fft/canvas_plan.hpp"
#include "passes/fft/filter_bank.hpp"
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
  checkBothWays(kSchedules.front(), {648, 32}, {1, 1});
}

TEST_CASE("so are grids that are too large for the passes to take at once") {
  checkBothWays(kSchedules.front(), {8, 16}, {64, 70});
  checkBothWays(kSchedules.front(), {32, 48}, {344, 2});
}

TEST_CASE("a transform is little longer than it must be, and its radices make it up") {
  CHECK(transformLength(550) == 576);
  CHECK(transformLength(1062) == 1080);
  for (int least = 1; least <= kMaxTransformLength; ++least) {
    const int length = transformLength(least);
    REQUIRE((length >= least && length <= least * 1.2 + kTransformAlignment && length <= kMaxTransformLength));
    int product = 1;
    for (const KernelRadix radix : kernelRadices(length)) product *= radix.points();
    REQUIRE(product == length);
    // Every device has groups of this many threads.
    for (const KernelRadix radix : kernelRadices(length)) REQUIRE(length / radix.points() <= 1024);
  }
}

TEST_CASE("a canvas reports each pixel once, with all that it needs around it and no tile on another") {
  cv::RNG random(5);
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    const CanvasNeeds needs{{random.uniform(0, 600), random.uniform(0, 40)}, random.uniform(0, 30), 1 + trial * trial};
    std::vector<CanvasImage> images(trial % 2 == 0 ? 1 : random.uniform(2, 9));
    for (CanvasImage& image : images)
      image = {{random.uniform(1, 3000), random.uniform(1, trial % 3 == 0 ? 3000 : 90)}, random.uniform(1, 3)};
    const CanvasPlan plan(images, needs);
    REQUIRE(std::max(plan.plane().width, plan.plane().height) <= kMaxTransformLength);

    std::vector<cv::Mat_<uchar>> counts;
    counts.reserve(images.size());
    for (const CanvasImage& image : images) counts.emplace_back(image.reducedSize(), 0);
    for (const AtlasPage& page : plan.pages()) {
      cv::Mat_<uchar> taken(plan.plane(), 0);
      for (const AtlasTile& tile : page.tiles) {
        const auto& [image, valid, reported] = plan.regionOf(tile);
        const auto around = [](cv::Rect area, cv::Size by) { return area - cv::Point(by) + by * 2; };
        counts[image](reported) += 1;
        REQUIRE(cv::countNonZero(taken(cv::Rect(tile.origin, tile.area.size()))) == 0);
        taken(cv::Rect(tile.origin, tile.area.size())) = 1;
        REQUIRE((around(valid, needs.reach) | tile.area) == tile.area);
        REQUIRE(valid == (around(reported, {needs.context, needs.context}) & cv::Rect({}, counts[image].size())));
      }
    }
    for (const cv::Mat& count : counts) REQUIRE(cv::countNonZero(count != 1) == 0);
  }
}

TEST_CASE("a bank keeps the spectra of the latest planes that fit its bound, until the kernels change") {
  const engine::Device::Scope scope(deviceOf(context()));
  engine::Workspace workspace(context(), {});
  int paintings = 0;
  float gain = 2;
  const auto paintImpulse = [&](int /*round*/, cv::Size plane, engine::Texture& target) {
    cv::Mat_<cv::Vec4f> taps(plane, cv::Vec4f());
    taps(0, 0)[0] = gain;
    target.assign(Format::RGBA32F, taps);
    ++paintings;
  };
  const cv::Size a(16, 24);
  const cv::Size b(24, 16);
  const cv::Size c(8, 48);
  const cv::Size d(48, 8);
  const std::size_t bytes = engine::byteSize({Format::RGBA32F, a});
  FilterBank bank(workspace, 1, paintImpulse, 2 * bytes);
  engine::Texture canvas(deviceOf(context()));
  const auto paints = [&](cv::Size plane) {
    const int before = paintings;
    const cv::Mat values = noise(plane, 1);
    canvas.assign(Format::RGBA32F, values);
    bank.load(canvas);
    checkSignalToNoise(context().read(bank.respond(0, 1).view()).rowRange(0, plane.height), channelOf(values, 0) * gain,
                       120);
    return paintings > before;
  };
  for (const cv::Size plane : {a, b, c}) CHECK(paints(plane));
  for (const cv::Size plane : {b, a, c, c}) CHECK(!paints(plane));
  CHECK(paints(d));
  CHECK(!paints(a));
  CHECK(paints(b));

  gain = 3;
  bank.forgetKernels();
  for (const cv::Size plane : {b, a, d}) CHECK(paints(plane));
}
