#include <thread>

#include <fragsight/drawing.hpp>

#include "engine/device.hpp"
#include "engine/texture.hpp"
#include "passes/common/opencv_geometry.hpp"
#include "passes/core/frame.hpp"
#include "passes/scenes/square.hpp"
#include "tests/support/cards.hpp"
#include "tests/support/pipelines.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// A host program's texture.
struct HostTexture {
  /// The image is grey or BGR, and `format` has one channel or four to match.
  HostTexture(const cv::Mat& image, Format format, bool bottomUp = false) {
    const engine::Device::Scope scope(deviceOf(context()));
    cv::Mat texels = image.clone();
    if (image.channels() == 3) cv::cvtColor(image, texels, cv::COLOR_BGR2RGBA);
    if (bottomUp) cv::flip(texels, texels, 0);
    if (format == Format::R16) texels.convertTo(texels, CV_16U, 257);
    if (format == Format::RGBA16F || format == Format::RGBA32F) texels.convertTo(texels, CV_32F, 1 / 255.0);
    texture.assign(format, texels);
    view = texture.view();
    view.bottomUp = bottomUp;
  }

  engine::Texture texture{deviceOf(context())};
  TextureView view;
};

std::size_t bytesReadBy(const std::function<void()>& work) {
  const std::size_t before = deviceOf(context()).bytesReadBack();
  work();
  return deviceOf(context()).bytesReadBack() - before;
}

HogModel greyModel() {
  HogModel model = smallModel();
  model.geometry.colour = false;
  return model;
}

}  // namespace

TEST_CASE("every pipeline gives for a shared frame what it gives for the image, from one upload") {
  const Card card;
  for (const Executor executor : kExecutors) {
    Detector colour(context(), smallModel(), {.executor = executor, .threshold = 0});
    Detector grey(context(), greyModel(), {.executor = executor, .threshold = 0});
    FaceDetector faces(context(), FaceModel::paper(), {.executor = executor, .threshold = 0.05F});
    LimbFinder limbs(context(), {.executor = executor, .angles = 2});
    SceneClassifier scenes(context(), SceneModel::standard(), {.executor = executor});
    ShaderPipeline shader(context(), example("gaussian.glsl"), {.executor = executor});
    for (const cv::Mat& image : {cv::Mat(footballer()(cv::Rect(150, 30, 320, 240))), shot({card})}) {
      const Frame frame(image, {.time = 1.5, .stream = 2});
      const Scene scene = scenes.classify(image);
      CHECK(scenes.classify(frame) == scene);
      CHECK(dataOf(frame).uploadCount() == 0);
      CHECK(faces.detect(frame) == faces.detect(image));
      CHECK(grey.detect(frame) == grey.detect(image));
      CHECK(colour.detect(frame) == colour.detect(image));
      CHECK_FALSE(colour.detect(frame).empty());
      CHECK(limbs.find(frame) == limbs.find(image));
      CHECK(scenes.classify(frame) == scene);
      checkClose(shader.run(frame).begin()->second, shader.run(image).begin()->second, 0);
      Tracker shared(context(), {.executor = executor});
      Tracker alone(context(), {.executor = executor});
      CHECK(shared.add(frame, card.quad()) == alone.add(image, card.quad()));
      CHECK(shared.track(frame) == alone.track(image));

      CHECK(dataOf(frame).uploadCount() == 1);
      limbs.find(frame);
      CHECK(colour.texture("frame").id == limbs.texture("frame").id);
      CHECK((frame.size() == image.size() && frame.info().time == 1.5 && frame.info().stream == 2));
    }
  }
}

TEST_CASE("a frame keeps its upload while others are made, outlives its pipeline, and has one for each context") {
  const std::size_t unused = context().allocatedBytes();
  {
    const cv::Mat image = picture({90, 70}, 3);
    const Frame kept(image);
    Detector second(context(), smallModel(), {.threshold = 0});
    const std::vector<Detection> expected = second.detect(image);
    {
      Detector first(context(), smallModel());
      first.detect(kept);
      std::size_t settled = 0;
      for (int seed = 2; seed < 9; ++seed) {
        first.detect(Frame(picture(image.size(), 3, seed)));
        if (seed == 4) settled = context().allocatedBytes();
      }
      CHECK(context().allocatedBytes() == settled);
    }
    CHECK(second.detect(kept) == expected);
    CHECK(dataOf(kept).uploadCount() == 1);
    CHECK(Detector(Context::headless(), smallModel(), {.threshold = 0}).detect(kept) == expected);
    CHECK(dataOf(kept).uploadCount() == 2);
  }
  CHECK(context().allocatedBytes() == unused);
  checkError([] { return Frame(cv::Mat()); }, ErrorKind::Argument, {"empty"});
  checkError([] { Detector(context(), smallModel()).detect(Frame(cv::Mat(9, 9, CV_32F))); }, ErrorKind::Argument,
             {"8-bit"});
}

TEST_CASE("a frame in flight becomes ready without being collected") {
  const cv::Mat image = picture({90, 70}, 3);
  const HostTexture texture(image, Format::RGBA8);
  const auto checkReady = [&](auto pipeline) {
    CHECK_FALSE(pipeline.ready());
    pipeline.submit(texture.view);
    while (!pipeline.ready()) std::this_thread::yield();
    CHECK(pipeline.inFlight() == 1);
    pipeline.collect();
    CHECK_FALSE(pipeline.ready());
    checkError([&] { pipeline.collect(); }, ErrorKind::Argument, {"no frame"});
  };
  checkReady(Detector(context(), smallModel()));
  checkReady(FaceDetector(context(), FaceModel::paper()));
  checkReady(LimbFinder(context(), {.angles = 1}));
  checkReady(SceneClassifier(context(), SceneModel::standard()));
  checkReady(Tracker(context()));
  checkReady(ShaderPipeline(context(), example("gaussian.glsl")));
}

TEST_CASE("a renderer's formats give what the image does, and sRGB is taken as it is stored") {
  const cv::Mat colour = picture({90, 70}, 3);
  const cv::Mat grey = picture({90, 70}, 1);
  Detector detector(context(), smallModel(), {.threshold = 0});
  for (const Format format : {Format::SRGBA8, Format::RGBA16F})
    CHECK(detector.detect(HostTexture(colour, format, true).view) == detector.detect(colour));
  CHECK(detector.detect(HostTexture(grey, Format::R16).view) == detector.detect(grey));
  const engine::Device::Scope scope(deviceOf(context()));
  const engine::Texture twoChannels(deviceOf(context()), {Format::RG8, {9, 9}});
  checkError([&] { detector.detect(twoChannels.view()); }, ErrorKind::Argument, {"not a picture"});
}

TEST_CASE("a texture's scene square is the image's, byte for byte") {
  cv::RNG random(5);
  std::vector<cv::Size> sizes{{1, 1}, {256, 256}, {255, 257}, {512, 3}, {1920, 1080}, {2, 4000}};
  while (sizes.size() < 24) sizes.emplace_back(random.uniform(2, 700), random.uniform(2, 700));
  for (const Executor executor : kExecutors) {
    SceneClassifier classifier(context(), SceneModel::standard(), {.executor = executor});
    for (int i = 0; const cv::Size size : sizes) {
      INFO(size.width, "x", size.height);
      cv::Mat noise(size, ++i % 2 == 0 ? CV_8UC1 : CV_8UC3);
      random.fill(noise, cv::RNG::UNIFORM, 0, 256);
      const HostTexture texture(noise, noise.channels() == 1 ? Format::R8 : Format::RGBA8, i % 3 == 0);
      const Scene scene = classifier.classify(texture.view);
      checkClose(context().read(classifier.texture("frame")), sceneSquareOf(noise), 0);
      if (i < 4) CHECK(scene == classifier.classify(noise));
    }
  }
}

TEST_CASE("scenes in flight keep their order, whether they are images or textures") {
  SceneClassifier classifier(context(), SceneModel::standard());
  std::vector<cv::Mat> images(5);
  for (int seed = 0; seed < 5; ++seed) images[seed] = picture({256, 256}, 1, seed);
  const std::vector<Scene> expected = classifier.classifyAll(images);
  cv::Mat reused;
  for (int i = 0; i < 5; ++i) {
    images[i].copyTo(reused);
    if (i == 2 || i == 3) {
      classifier.submit(HostTexture(reused, Format::R8).view);
    } else {
      classifier.submit(reused);
    }
  }
  for (const Scene& scene : expected) CHECK(classifier.collect() == scene);
}

TEST_CASE("with CUDA, a texture's scene takes no trip to the host" * kNeedsCuda) {
  SceneClassifier classifier(context(), SceneModel::standard(), {.cuda = Cuda::On});
  const HostTexture texture(footballer(), Format::RGBA8);
  const Scene expected = classifier.classify(footballer());
  CHECK(bytesReadBy([&] { CHECK(classifier.classify(texture.view) == expected); }) == 0);
}

TEST_CASE("the tracker reads back only the surroundings of its objects, and gives the same tracks") {
  const cv::Size size(960, 720);
  // The larger card is straightened from a halved frame.
  Card small{.centre = {150, 600}};
  Card large{.part = {300, 20, 180, 150}, .centre = {700, 200}, .zoom = 2.4};
  Tracker ofImages(context(), {.executor = Executor::Fragment});
  Tracker ofTextures(context(), {.executor = Executor::Fragment});
  for (const Card& card : {small, large}) {
    const cv::Mat frame = shot({small, large}, 0, size);
    CHECK(ofTextures.add(HostTexture(frame, Format::R8).view, card.quad()) == ofImages.add(frame, card.quad()));
  }
  for (int i = 1; i < 5; ++i) {
    small.centre += cv::Point2d(i == 3 ? 300 : 4, -3);
    large.turn += 3;
    const cv::Mat frame = shot({small, large}, i, size);
    const HostTexture texture(frame, Format::R8);
    std::vector<Track> expected;
    const std::size_t others = bytesReadBy([&] { expected = ofImages.track(frame); });
    const std::size_t all = bytesReadBy([&] { CHECK(ofTextures.track(texture.view) == expected); });
    checkOn(expected.at(0), small);
    CHECK(all - others < frame.total() / 2);
  }
}

TEST_CASE("results are drawn where they are, and only on a BGR picture") {
  const cv::Mat black(200, 300, CV_8UC3, cv::Scalar());
  const auto inkOf = [&](const auto&... results) {
    cv::Mat picture = black.clone();
    draw(picture, results...);
    return cv::boundingRect(channelOf(picture, 1) > 0);
  };
  const auto checkAround = [](const cv::Rect& ink, const cv::Rect& box) {
    CHECK((ink & box) == box);
    CHECK((ink & (box + cv::Point(-4, -20) + cv::Size(12, 27))) == ink);
  };
  const cv::Rect box(100, 80, 60, 60);
  checkAround(inkOf(std::vector<Detection>{{box, 1}}), box);
  checkAround(inkOf(std::vector<Face>{{box, 1}}), box);
  checkAround(inkOf(std::vector<Limb>{{{100, 110}, {160, 110}, 60, 0, 1}}), box);
  checkAround(
      inkOf(std::vector<Track>{{.state = TrackState::Lost, .quad = {{{100, 80}, {160, 80}, {160, 140}, {100, 140}}}}}),
      box);
  CHECK(inkOf(Scene{"", std::vector<float>(8)}, SceneModel::standard()).tl().x < 10);
  CHECK(inkOf(std::vector<Limb>()).empty());
  checkError([&] { inkOf(Scene{"", {1}}, SceneModel::standard()); }, ErrorKind::Argument, {"8 categories"});
  cv::Mat grey(9, 9, CV_8U);
  checkError([&] { draw(grey, std::vector<Face>()); }, ErrorKind::Argument, {"BGR"});
}

TEST_CASE("models come from bytes as they do from files") {
  CHECK(HogModel::fromBytes(smallModel().toBytes()) == smallModel());
  CHECK(SceneModel::fromBytes(SceneModel::standard().toBytes()).categories() == SceneModel::standard().categories());
  const std::string faces = testData("direct.safetensors");
  CHECK(FaceModel::fromBytes(readText(faces)).threshold() == FaceModel::load(faces).threshold());
  checkError([&] { HogModel::fromBytes(readText(faces)); }, ErrorKind::Model, {"face-network"});
  checkError([] { SceneModel::fromBytes(""); }, ErrorKind::Model, {});
}
