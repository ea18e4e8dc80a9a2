// tests/module compares every operator with ONNX's cases and ONNX Runtime. This file has what only C++ can reach.
#include <fragsight/network.hpp>

#include <opencv2/imgproc.hpp>

#include "passes/common/whole_file.hpp"
#include "passes/nn/tiling.hpp"
#include "tests/engine/host.hpp"
#include "tests/fuzz/network_fuzzer.hpp"
#include "toolkit/regression/npy.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

std::string networkFile(const std::string& name) { return testData("networks/" + name + ".onnx"); }

NetworkModel networkNamed(const std::string& name) { return NetworkModel::load(networkFile(name)); }

/// An image of a tensor with three channels.
cv::Mat imageIn(const Tensor& tensor, int image = 0) {
  std::vector<cv::Mat> planes;
  planes.reserve(3);
  for (int channel = 0; channel < 3; ++channel)
    planes.push_back(
        cv::Mat(tensor.values).reshape(1, tensor.shape[0] * 3).row(3 * image + channel).reshape(1, tensor.shape[2]));
  cv::Mat merged;
  cv::merge(planes, merged);
  return merged;
}

cv::Mat floatsAtSize(const cv::Mat& image, cv::Size size) {
  cv::Mat floats;
  image.convertTo(floats, CV_32F);
  cv::resize(floats, floats, size);
  return floats;
}

NetworkOptions asOpenCvHasThem(Executor executor, std::optional<cv::Size> size = {}) {
  return {.executor = executor,
          .precision = Precision::Fp32,
          .pixels = PixelRange::Bytes,
          .order = ColourOrder::Bgr,
          .inputSize = size};
}

}  // namespace

TEST_CASE("each kind of layer gives what ONNX Runtime gave") {
  const Tensor expected = regression::readNpyTensor(testData("networks/layers-output.npy"));
  for (const Executor executor : kExecutors) {
    CAPTURE(executor);
    Network network(context(), networkNamed("layers"), {.executor = executor});
    const Tensor found = network.run(regression::readNpyTensor(testData("networks/layers-input.npy"))).at(0);
    REQUIRE(found.shape == expected.shape);
    CHECK(cv::norm(found.values, expected.values, cv::NORM_INF) < 5e-3);
  }
}

TEST_CASE("pictures of any sizes become a batch as cv::resize would make it") {
  const std::vector images{picture({31, 17}, 3), picture({9, 8}, 3, 2), picture({20, 12}, 1, 3)};
  cv::Mat grey;
  cv::cvtColor(images[2], grey, cv::COLOR_GRAY2BGR);
  for (const Executor executor : kExecutors) {
    CAPTURE(executor);
    Network network(context(), networkNamed("copy"), asOpenCvHasThem(executor, cv::Size(20, 12)));
    const Tensor batch = network.run(images).at(0);
    REQUIRE(batch.shape == std::vector{3, 3, 12, 20});
    for (int i = 0; i < 3; ++i)
      CHECK(cv::norm(imageIn(batch, i), floatsAtSize(i < 2 ? images[i] : grey, {20, 12}), cv::NORM_INF) < 0.01);
    CHECK(cv::norm(imageIn(network.run(images[2]).at(0)), floatsAtSize(grey, {20, 12}), cv::NORM_INF) < 0.01);
  }
}

TEST_CASE("each range of pixels gives its values, with red first") {
  const cv::Mat image(2, 2, CV_8UC3, cv::Scalar(0, 51, 255));
  const std::map<PixelRange, cv::Vec3f> expected{{PixelRange::Unit, {1, 0.2F, 0}},
                                                 {PixelRange::Signed, {1, -0.6F, -1}},
                                                 {PixelRange::ImageNet, {2.2489F, -1.1429F, -1.8044F}}};
  for (const auto& [range, colour] : expected) {
    Network network(context(), networkNamed("copy"), {.precision = Precision::Fp32, .pixels = range});
    CHECK(cv::norm(imageIn(network.run(image).at(0)).at<cv::Vec3f>(1, 1) - colour) < 1e-3);
  }
}

TEST_CASE("a host program's texture goes in, by regions and either way up, and a texture comes out") {
  const cv::Mat image = picture({24, 16}, 4);
  cv::Mat flipped;
  cv::flip(image, flipped, 0);
  for (const Executor executor : kExecutors) {
    CAPTURE(executor);
    const Host host;
    const Context adopted = Context::adopt();
    TextureView texture = adopted.wrap(makeTexture(flipped, GL_RGBA8, GL_RGBA));
    texture.bottomUp = true;
    NetworkOptions options = asOpenCvHasThem(executor);
    options.order = ColourOrder::Rgb;
    Network network(adopted, networkNamed("copy"), options);
    network.render(Network::Regions{texture, {{4, 2, 10, 6}, {20, 10, 10, 6}}});
    GLint program = 1;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    CHECK(program == 0);

    cv::Mat expected = cv::Mat::zeros(12, 10, CV_32FC4);
    image(cv::Rect(4, 2, 10, 6)).convertTo(expected.rowRange(0, 6), CV_32F);
    image(cv::Rect(20, 10, 4, 6)).convertTo(expected(cv::Rect(0, 6, 4, 6)), CV_32F);
    cv::multiply(expected, cv::Scalar(1, 1, 1, 0), expected);
    CHECK(cv::norm(adopted.read(network.texture("copy")), expected, cv::NORM_INF) < 0.01);
  }
}

TEST_CASE("runs in flight give their own outputs in order, whatever their sizes") {
  const std::vector images{picture({12, 9}, 3), picture({40, 30}, 3, 2), picture({12, 9}, 3, 3)};
  for (const Executor executor : kExecutors) {
    Network network(context(), networkNamed("copy"), asOpenCvHasThem(executor));
    CHECK(!network.ready());
    for (const cv::Mat& image : images) network.submit(image);
    checkError([&] { network.submit(images[0]); }, ErrorKind::Argument, {"in flight"});
    checkError([&] { network.run(images[0]); }, ErrorKind::Argument, {"collect"});
    for (const cv::Mat& image : images)
      CHECK(cv::norm(imageIn(network.collect().at(0)), floatsAtSize(image, image.size()), cv::NORM_INF) < 0.01);
    checkError([&] { network.collect(); }, ErrorKind::Argument, {"submit"});
  }
}

TEST_CASE("inner tensors can be had by name, with each layer's time") {
  const cv::Mat image = picture({32, 24}, 3);
  const NetworkModel model = networkNamed("mask");
  const Tensor expected = Network(context(), model.withOutputs({"features"})).run(image).at(0);
  for (const Executor executor : kExecutors) {
    Network network(context(), model, {.executor = executor, .keepTensors = true, .timePasses = true});
    checkError([&] { network.tensor("features"); }, ErrorKind::Argument, {"run the network first"});
    const Tensor mask = network.run(image).at(0);
    CHECK(network.tensor("mask").values == mask.values);
    const Tensor features = network.tensor("features");
    CHECK(features.shape == expected.shape);
    CHECK(cv::norm(features.values, expected.values, cv::NORM_INF) < 2e-3);
    // The tenth channel is the second of the third picture.
    CHECK(context().read(network.texture("features")).at<cv::Vec4f>(2 * 24 + 5, 7)[1] ==
          features.values[(9 * 24 + 5) * 32 + 7]);
    CHECK(std::ranges::count(network.passTimes(), "features", &PassTime::name) == 1);
  }
  Network plain(context(), model);
  plain.run(image);
  CHECK(plain.textureNames() == std::vector<std::string>{"mask"});
  checkError([&] { plain.texture("features"); }, ErrorKind::Argument, {"mask", "kept"});
}

TEST_CASE("more sizes of input take no more memory, and a refusal leaves the network as it was") {
  Network network(context(), networkNamed("copy"), {.maxMegabytes = 1});
  const auto sweep = [&] {
    for (int width = 20; width < 32; ++width) network.run(picture({width, 20}, 3));
    return context().allocatedBytes();
  };
  sweep();
  const std::size_t bytes = sweep();
  checkError(
      [&] {
        network.run(Tensor{{1, 3, 300, 300}, std::vector<float>(270'000)});
      },
      ErrorKind::Argument, {"limit of 1 MB"});
  checkError([&] { network.run(Tensor{{1, 3, 2, 2}, {1}}); }, ErrorKind::Argument, {"1x3x2x2", "1 values"});
  CHECK(sweep() == bytes);
}

TEST_CASE("every tiling fits the least that OpenGL promises") {
  cv::RNG random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const auto upTo = [&](int bits) { return static_cast<int>(1 + random() % (1U << (1 + random() % bits))); };
    const nn::Tiling tiling =
        nn::tilingFor({1.0 * upTo(22), upTo(8), upTo(12), upTo(5)}, upTo(8), random.uniform(0, 2) == 1);
    CHECK(tiling.threads() <= 1024);
    CHECK(tiling.threads() % tiling.width() == 0);
    CHECK(32 * std::max(tiling.chunk * tiling.width(), tiling.slices > 1 ? tiling.threads() * tiling.depth : 0) <=
          32768);
  }
}

TEST_CASE("a damaged network is refused with an error, or gives a sound plan") {
  cv::RNG random(1);
  for (const char* name : {"mediapipe", "yunet"}) {
    const std::string whole = readWholeFile(networkFile(name), 1);
    REQUIRE(fuzzNetwork(whole));
    int refused = 0;
    for (int trial = 0; trial < 200; ++trial) {
      // The nodes come first, and changing a weight would show nothing.
      std::string bytes = whole.substr(0, trial % 10 == 0 ? 1500 + random() % (whole.size() - 1500) : whole.size());
      bytes[random() % 1500] = static_cast<char>(random() % 8);
      refused += fuzzNetwork(bytes) ? 0 : 1;
    }
    CHECK(refused > 100);
  }
}
