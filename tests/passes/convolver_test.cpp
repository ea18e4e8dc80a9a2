#include <fragsight/convolver.hpp>

#include <algorithm>

#include "engine/device.hpp"
#include "engine/texture.hpp"
#include "tests/reference/convolution.hpp"
#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

cv::Mat noise(cv::Size size, int type, int seed) {
  cv::Mat values(size, type);
  cv::RNG(seed).fill(values, cv::RNG::NORMAL, 0, 1);
  return values;
}

std::vector<cv::Mat> kernelsOf(std::initializer_list<cv::Size> sizes) {
  std::vector<cv::Mat> kernels;
  for (const cv::Size size : sizes) kernels.push_back(noise(size, CV_32F, 1 + static_cast<int>(kernels.size())));
  return kernels;
}

void checkResults(const std::vector<cv::Mat>& results, const cv::Mat& image, const std::vector<cv::Mat>& kernels,
                  int border = cv::BORDER_REFLECT_101) {
  REQUIRE(results.size() == kernels.size());
  for (std::size_t kernel = 0; kernel < kernels.size(); ++kernel) {
    REQUIRE(results[kernel].type() == CV_32FC(image.channels()));
    for (int channel = 0; channel < image.channels(); ++channel) {
      INFO("kernel ", kernel, ", channel ", channel, " of ", image.cols, "x", image.rows);
      checkSignalToNoise(channelOf(results[kernel], channel),
                         reference::convolve(channelOf(image, channel), kernels[kernel], border), 100);
    }
  }
}

}  // namespace

TEST_CASE("each border rule agrees with a direct convolution, also where the kernel is larger than the image") {
  const std::vector<cv::Mat> kernels = kernelsOf({{1, 1}, {3, 3}, {22, 13}, {4, 1}, {15, 30}});
  for (const Executor executor : kExecutors) {
    for (const auto& [border, rule] : {std::pair(Border::Reflect, cv::BORDER_REFLECT_101),
                                       {Border::Replicate, cv::BORDER_REPLICATE},
                                       {Border::Zero, cv::BORDER_CONSTANT}}) {
      Convolver convolver(context(), kernels, {.executor = executor, .border = border});
      for (const cv::Mat& image : {picture({53, 47}, 3), noise({2, 1}, CV_64F, 1)})
        checkResults(convolver.convolve(image), image, kernels, rule);
    }
  }
}

TEST_CASE("an impulse gives the kernel back, and nothing at the opposite edges") {
  const std::vector<cv::Mat> kernel{cv::Mat(cv::Matx<int, 2, 3>(1, 2, 3, 4, 5, 6))};
  cv::Mat_<uchar> image(6, 6, uchar{0});
  image(5, 5) = image(2, 1) = 1;
  cv::Mat_<float> expected(6, 6, 0.0F);
  kernel[0].convertTo(expected(cv::Rect(0, 1, 3, 2)), CV_32F);
  kernel[0].colRange(0, 2).convertTo(expected(cv::Rect(4, 4, 2, 2)), CV_32F);
  for (const Executor executor : kExecutors)
    checkClose(Convolver(context(), kernel, {executor, Border::Zero}).convolve(image).at(0), expected, 1e-5);
}

TEST_CASE("a bank of several rounds keeps its spectra, and a faint signal is as exact as a strong one beside it") {
  std::vector<cv::Mat> kernels(14);
  for (int i = 0; i < 14; ++i) kernels[i] = noise({23, 30}, CV_64F, i + 1) * std::pow(10, i % 3 * 6 - 6);
  cv::Mat image = noise({53, 47}, CV_32FC4, 9);
  cv::multiply(image, cv::Scalar(1e6, 1e-5, 1, 1e9), image);
  for (const Executor executor : kExecutors) {
    Convolver convolver(context(), kernels, {.executor = executor, .timePasses = true});
    const auto madeSpectra = [&] { return std::ranges::count(convolver.passTimes(), "kernels", &PassTime::name) > 0; };
    convolver.convolve(picture(image.size(), 1));
    CHECK(madeSpectra());
    checkResults(convolver.convolve(image), image, kernels);
    CHECK(!madeSpectra());
  }
}

TEST_CASE("tiles leave no seam, in an image longer than any texture too") {
  const std::vector<cv::Mat> kernels = kernelsOf({{9, 6}});
  const cv::Mat strip = picture({context().limits().textureSize + 301, 3}, 1);
  for (const Executor executor : kExecutors) {
    Convolver convolver(context(), kernels, {.executor = executor});
    checkResults(convolver.convolve(strip), strip, kernels);
  }
  const cv::Mat large = picture({1301, 1290}, 1);
  checkResults(Convolver(context(), kernels).convolve(large), large, kernels);
}

TEST_CASE("small images share one transform, and do not leak into each other") {
  const std::vector<cv::Mat> kernels = kernelsOf({{7, 7}, {2, 11}});
  const cv::Mat cropped = picture({90, 90}, 3)(cv::Rect(5, 7, 31, 40));
  const std::vector<cv::Mat> images{cropped, noise({17, 9}, CV_32FC2, 2) * 1e-4, picture({40, 21}, 1), cropped.t()};
  for (const Executor executor : kExecutors) {
    Convolver convolver(context(), kernels, {.executor = executor});
    const auto results = convolver.convolveAll(images);
    REQUIRE(results.size() == images.size());
    for (std::size_t i = 0; i < images.size(); ++i) checkResults(results[i], images[i], kernels);
    CHECK(convolver.texture("canvas").size.area() > 2 * (31 + 6) * (40 + 10));
    CHECK(convolver.convolveAll({}).empty());
  }
}

TEST_CASE("the canvas is blank where the transform is longer than the image needs") {
  Convolver convolver(context(), kernelsOf({{1, 1}}), {.executor = Executor::Fragment});
  convolver.convolve(picture({56, 8}, 1));
  checkClose(context().read(convolver.texture("canvas")).colRange(56, 64), cv::Mat::zeros(8, 8, CV_32FC4), 0);
}

TEST_CASE("a texture is convolved as a shader reads it, either way up") {
  const std::vector<cv::Mat> kernels = kernelsOf({{22, 30}});
  const cv::Mat image = picture({53, 47}, 3);
  const engine::Device::Scope scope(deviceOf(context()));
  engine::Texture texture(deviceOf(context()));
  texture.assign(Format::RGB8, image);
  cv::Mat values;
  image.convertTo(values, CV_64F, 1 / 255.0);
  Convolver convolver(context(), kernels);
  TextureView view = texture.view();
  checkResults(convolver.convolve(view), values, kernels);
  view.bottomUp = true;
  cv::flip(values, values, 0);
  checkResults(convolver.convolve(view), values, kernels);
}

TEST_CASE("bad kernels and images are refused by name, and the convolver works on") {
  const auto refused = [](const std::vector<cv::Mat>& kernels, const char* word) {
    checkError([&] { const Convolver convolver(context(), kernels); }, ErrorKind::Argument, {word});
  };
  refused({}, "number of kernels");
  refused({cv::Mat::ones(1, 1, CV_32F), cv::Mat()}, "kernel 1");
  refused({cv::Mat(3, 3, CV_32FC2)}, "one channel");
  refused({cv::Mat::ones(1, 1026, CV_32F)}, "1025");
  refused({cv::Mat_<float>(3, 3, NAN)}, "NaN");
  refused({cv::Mat_<double>(3, 3, 1e80)}, "1e+36");

  const std::vector<cv::Mat> kernels = kernelsOf({{1025, 1}});
  Convolver convolver(context(), kernels);
  checkError([&] { convolver.convolve(cv::Mat()); }, ErrorKind::Argument, {"empty"});
  checkError([&] { convolver.convolve(cv::Mat(4, 4, CV_32FC(5))); }, ErrorKind::Argument, {"channels"});
  checkError([&] { convolver.convolve(cv::Mat_<float>(4, 4, INFINITY)); }, ErrorKind::Argument, {"infinity"});
  const std::vector<cv::Mat> many(3, cv::Mat(9000, 9000, CV_8U));
  checkError([&] { convolver.convolveAll(many); }, ErrorKind::Argument, {"243 megapixels together"});
  const cv::Mat image = noise({1100, 5}, CV_32F, 3);
  checkResults(convolver.convolve(image), image, kernels);
  checkClose(convolver.convolve(cv::Mat(cv::Mat::zeros(image.size(), CV_8U))).at(0),
             cv::Mat::zeros(image.size(), CV_32F), 0);
}

TEST_CASE("a batch may hold more images than a texture has rows") {
  std::vector<cv::Mat> images(17000);
  for (int i = 0; i < std::ssize(images); ++i) images[i] = cv::Mat_<int>(1, 1, i);
  const std::vector<cv::Mat> kernels{cv::Mat_<float>(1, 1, 2.0F)};
  const auto results = Convolver(context(), kernels).convolveAll(images);
  for (const int i : {1, 16383, 16384, 16999}) CHECK(results[i][0].at<float>(0) == doctest::Approx(2 * i));
}
