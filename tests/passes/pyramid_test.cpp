#include "passes/pyramid/pyramid.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/gl.hpp"
#include "tests/reference/pyramid.hpp"
#include "tests/support/atlas.hpp"
#include "tests/support/float_frame.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

constexpr int kMargin = 11;

/// The levels, each with a margin, as cut from the atlas.
std::vector<cv::Mat> render(Executor executor, const cv::Mat& image, const std::vector<cv::Size>& levels,
                            PyramidStyle style) {
  std::vector<AtlasTile> tiles;
  for (const cv::Size level : levels) {
    const cv::Size size((level.width + 2 * kMargin + 7) / 8 * 8, (level.height + 2 * kMargin + 3) / 4 * 4);
    tiles.push_back({level, {{-kMargin, -kMargin}, size}, static_cast<int>(tiles.size())});
  }
  const std::vector<AtlasPage> pages = packAtlas(tiles, 2048);
  const engine::Device::Scope scope(deviceOf(context()));
  engine::Workspace workspace(context(), {.executor = executor});
  style.alignment = {8, 4};
  Pyramid pyramid(workspace, style);
  pyramid.plan(image.size(), pages);
  engine::Texture floats(deviceOf(context()));
  if (image.type() == CV_32F) floats.assign(Format::R32F, image);
  pyramid.load(image.type() == CV_32F ? FrameTexture{floats.view(), floats.size()}
                                      : FrameUploader(workspace, 1).upload(image, true));
  pyramid.render(0);
  const cv::Mat atlas = readAtlas(workspace);
  std::vector<cv::Mat> cut(levels.size());
  for (const AtlasTile& tile : pages[0].tiles) {
    cut[tile.tag] = atlas(cv::Rect(tile.origin, tile.level + cv::Size(2 * kMargin, 2 * kMargin)));
  }
  return cut;
}

cv::Mat withMargin(const cv::Mat& level, int border) {
  cv::Mat padded;
  cv::copyMakeBorder(level, padded, kMargin, kMargin, kMargin, kMargin, border);
  return padded;
}

}  // namespace

TEST_CASE("levels are exactly OpenCV's, margins included") {
  const std::vector<cv::Size> levels{{131, 77}, {125, 73}, {300, 181}, {64, 38}, {9, 5}, {1, 1}};
  for (const Executor executor : kExecutors) {
    for (const int channels : {1, 3}) {
      const cv::Mat image = picture({131, 77}, channels);
      const auto actual = render(executor, image, levels, {.alignment = {}, .colour = true});
      for (std::size_t i = 0; i < levels.size(); ++i) {
        INFO(executor, " ", channels, " ", levels[i]);
        cv::Mat expected;
        cv::resize(image, expected, levels[i], 0, 0, cv::INTER_LINEAR_EXACT);
        checkClose(actual[i], withMargin(expected, cv::BORDER_REFLECT_101), 0);
      }
    }
  }
}

TEST_CASE("taps that fall between two weights are rounded as OpenCV rounds them") {
  // A level of a multiple of 256 pixels has such ties, and the ratio's last bit decides them.
  const std::vector<cv::Size> levels{{256, 3}, {768, 3}, {1280, 3}, {3, 768}, {3, 1792}};
  for (const Executor executor : kExecutors) {
    for (const cv::Size size : {cv::Size(333, 301), cv::Size(1001, 77)}) {
      cv::Mat image(size, CV_8U);
      cv::RNG(1).fill(image, cv::RNG::UNIFORM, 0, 256);
      const auto actual = render(executor, image, levels, {});
      for (std::size_t i = 0; i < levels.size(); ++i) {
        INFO(executor, " ", size, " ", levels[i]);
        cv::Mat expected;
        cv::resize(image, expected, levels[i], 0, 0, cv::INTER_LINEAR_EXACT);
        checkClose(actual[i], withMargin(expected, cv::BORDER_REFLECT_101), 0);
      }
    }
  }
}

TEST_CASE("the frame holds the image, whatever its channels, size and row step") {
  cv::Mat whole(70, 4 * 90, CV_8U);
  cv::RNG(1).fill(whole, cv::RNG::UNIFORM, 0, 256);
  for (const Schedule& schedule : kSchedules) {
    const engine::Device::Scope scope(deviceOf(context()));
    engine::Workspace workspace(context(), {.executor = schedule.executor, .kernels = schedule.kernels});
    FrameUploader uploader(workspace, 1);
    for (const int channels : {1, 3, 4}) {
      for (const cv::Size size : {cv::Size(83, 67), cv::Size(1, 1), cv::Size(64, 32), cv::Size(1, 45)}) {
        INFO(std::string(schedule.name), " ", channels, " ", size);
        const cv::Mat image = whole.reshape(channels)(cv::Rect({3, 1}, size));
        cv::Mat expected = image.clone();
        if (channels > 1) cv::cvtColor(image, expected, channels == 3 ? cv::COLOR_BGR2RGBA : cv::COLOR_BGRA2RGBA);
        checkClose(context().read(uploader.upload(image, true).texture), expected, 0);
      }
    }
  }
}

TEST_CASE("the kernel makes the octaves that the pass makes, as the size changes") {
  const engine::Device::Scope scope(deviceOf(context()));
  for (const bool colour : {false, true}) {
    const PyramidStyle style{.alignment = {8, 4}, .antialias = true, .colour = colour};
    engine::Workspace ofPasses(context(), {.executor = Executor::Compute, .kernels = false});
    engine::Workspace ofKernels(context(), {.executor = Executor::Compute});
    Pyramid passes(ofPasses, style);
    Pyramid kernels(ofKernels, style);
    FrameUploader uploader(ofPasses, 1);
    for (const cv::Size size : {cv::Size(131, 97), cv::Size(64, 32), cv::Size(9, 71), cv::Size(33, 8)}) {
      for (const int reduction : {8, 1, 2}) {
        INFO(colour, " ", size, " ", reduction);
        const FrameTexture frame = uploader.upload(picture(size, 3, reduction), true);
        for (Pyramid* pyramid : {&passes, &kernels}) {
          pyramid->plan(size, packAtlas({{size / reduction, {0, 0, 8, 4}}}, 64));
          pyramid->load(frame);
        }
        const int bytes = colour ? 12 : 4;
        checkClose(readChannels(ofKernels, "octaves", CV_8U, bytes), readChannels(ofPasses, "octaves", CV_8U, bytes),
                   0);
      }
    }
  }
}

TEST_CASE("antialiased levels come from the nearest larger octave") {
  const cv::Mat image = picture({203, 157}, 3);
  const std::vector<cv::Size> levels{{203, 157}, {102, 79}, {101, 78}, {43, 33}, {25, 19}, {7, 5}};
  const std::vector<int> sides{1, 1, 2, 4, 8, 8};
  for (const Executor executor : kExecutors) {
    const auto actual = render(executor, image, levels,
                               {.alignment = {}, .border = Border::Replicate, .antialias = true, .colour = true});
    for (std::size_t i = 0; i < levels.size(); ++i) {
      INFO(executor, " ", levels[i]);
      std::vector<cv::Mat> planes;
      cv::split(image, planes);
      for (cv::Mat& plane : planes) plane = reference::resample(plane, levels[i], sides[i]);
      cv::Mat expected;
      cv::merge(planes, expected);
      // Half a level from rounding, and half more for each of two weights in 256ths.
      checkClose(actual[i], withMargin(expected, cv::BORDER_REPLICATE), 1.5);
      const cv::Mat ours = actual[i].clone().reshape(1);
      CHECK(std::abs(cv::mean(ours)[0] - cv::mean(withMargin(expected, cv::BORDER_REPLICATE).reshape(1))[0]) < 0.1);
    }
  }
}

TEST_CASE("a grey pyramid makes a colour texture grey as OpenCV does") {
  const cv::Mat image = picture({67, 45}, 3);
  cv::Mat grey;
  cv::cvtColor(image, grey, cv::COLOR_BGR2GRAY);
  for (const Executor executor : kExecutors) {
    checkClose(render(executor, image, {image.size()}, {})[0], withMargin(grey, cv::BORDER_REFLECT_101), 0);
  }
}

TEST_CASE("a float texture is clamped, and rounded to the nearest level") {
  const FloatFrame frame(1);
  for (const Executor executor : kExecutors) {
    checkClose(render(executor, frame.values, {frame.values.size()}, {})[0],
               withMargin(frame.levels, cv::BORDER_REFLECT_101), 0);
  }
}

TEST_CASE("the copy in a buffer, which CUDA reads, is the atlas") {
  const cv::Mat image = picture({35, 27}, 1);
  const cv::Size size(48, 36);
  for (const Executor executor : kExecutors) {
    const engine::Device::Scope scope(deviceOf(context()));
    engine::Workspace workspace(context(), {.executor = executor});
    Pyramid pyramid(workspace, {.alignment = {8, 4}});
    pyramid.plan(image.size(), packAtlas({{{41, 31}, {{-3, -2}, size}}}, 64));
    pyramid.load(FrameUploader(workspace, 1).upload(image, true));
    const engine::Buffer copy(deviceOf(context()), engine::Buffer::Kind::Device, size.area());
    pyramid.render(0, copy.whole());
    cv::Mat copied(size, CV_8U);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glGetNamedBufferSubData(copy.id(), 0, size.area(), copied.data);
    checkClose(copied, readAtlas(workspace), 0);
  }
}

TEST_CASE("a frame longer than the device's textures is resampled all the same") {
  const int length = context().limits().textureSize + 777;
  for (const Executor executor : kExecutors) {
    for (const bool wide : {true, false}) {
      const cv::Mat image = picture(wide ? cv::Size(length, 13) : cv::Size(13, length), 1);
      const cv::Size level = wide ? cv::Size(1501, 11) : cv::Size(11, 1501);
      cv::Mat expected;
      cv::resize(image, expected, level, 0, 0, cv::INTER_LINEAR_EXACT);
      checkClose(render(executor, image, {level}, {})[0], withMargin(expected, cv::BORDER_REFLECT_101), 0);
    }
  }
}

TEST_CASE("packed tiles keep their alignment, stay on their page and never overlap") {
  for (int seed = 1; seed <= 40; ++seed) {
    CAPTURE(seed);
    cv::RNG random(seed);
    std::vector<AtlasTile> tiles(random.uniform(1, 60));
    for (AtlasTile& tile : tiles) tile.area = {0, 0, 8 * random.uniform(1, 33), 5 * random.uniform(1, 52)};
    std::size_t placed = 0;
    for (const AtlasPage& page : packAtlas(tiles, 256)) {
      REQUIRE(std::max(page.size.width, page.size.height) <= 256);
      cv::Mat_<uchar> taken(page.size, 0);
      for (const AtlasTile& tile : page.tiles) {
        CHECK((tile.origin.x % 8 == 0 && tile.origin.y % 5 == 0));
        taken(cv::Rect(tile.origin, tile.area.size())) += 1;
      }
      CHECK(cv::countNonZero(taken > 1) == 0);
      placed += page.tiles.size();
    }
    CHECK(placed == tiles.size());
  }
}
