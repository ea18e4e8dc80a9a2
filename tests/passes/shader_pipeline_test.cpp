#include <opencv2/imgproc.hpp>

#include "engine/device.hpp"
#include "engine/texture.hpp"
#include "tests/reference/convolution.hpp"
#include "tests/support/pipelines.hpp"
#include "toolkit/media/codecs.hpp"

using namespace fragsight;
using namespace fragsight::test;
using Names = std::vector<std::string>;

namespace {

const std::string kCopy = "//!pass copy\n//!input frame\nvec4 pass(ivec2 p) { return read(frame, p); }\n";
const std::string kSum =
    "//!param int side = 1 from 0 to 9\n//!pass sum\n//!input frame, previous.sum, previous.frame\n//!size side\n"
    "vec4 pass(ivec2 p) {\n"
    "  return vec4(read(previous.sum, p).r + read(frame, p).r, read(previous.frame, p).r, frameIndex, 0);\n}";

cv::Vec4f sumAfter(ShaderPipeline& pipeline, double value, int side = 3) {
  return pipeline.run(cv::Mat(side, side, CV_32F, value)).at("sum").at<cv::Vec4f>(0);
}

/// The example's own picture, and a larger one of another shape.
std::vector<cv::Mat> examplePictures() {
  return {picture({131, 67}, 3), media::readImage(example("pictures/shapes.png"))};
}

cv::Mat greyLevels(const cv::Mat& image) {
  cv::Mat1b grey(image.size());
  grey.forEach([&](uchar& level, const int* at) {
    level = static_cast<uchar>((cv::Vec3i(image.at<cv::Vec3b>(at)).dot({114, 587, 299}) + 500) / 1000);
  });
  return {grey};
}

}  // namespace

TEST_CASE("every kind of frame reaches the shader as RGBA with its top row first") {
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline = PipelineFolder().load(kCopy, {.executor = executor});
    const cv::Mat colour = picture({33, 20}, 3);
    const cv::Mat grey = picture({7, 31}, 1);
    checkClose(pipeline.run(colour).at("copy"), asRgbaFloats(colour), 1e-6);
    checkClose(pipeline.run(grey).at("copy"), asRgbaFloats(grey), 1e-6);
    checkClose(pipeline.run(cv::Mat(2, 2, CV_32FC4, {-1, 2, 300, 4})).at("copy"),
               cv::Mat(2, 2, CV_32FC4, {300, 2, -1, 4}), 0);

    const engine::Device::Scope scope(deviceOf(context()));
    engine::Texture texture(deviceOf(context()));
    cv::Mat flipped;
    cv::flip(grey, flipped, 0);
    texture.assign(Format::R8, flipped);
    TextureView view = texture.view();
    view.bottomUp = true;
    checkClose(pipeline.run(view).at("copy"), asRgbaFloats(grey), 1e-6);

    cv::Mat rgba;
    cv::cvtColor(colour, rgba, cv::COLOR_BGR2RGBA);
    cv::flip(rgba, rgba, 0);
    texture.assign(Format::RGBA8, rgba);
    view = texture.view();
    view.bottomUp = true;
    checkClose(pipeline.run(view).at("copy"), asRgbaFloats(colour), 1e-6);

    checkError([&] { pipeline.run(pipeline.texture("copy")); }, ErrorKind::Argument, {"previous.NAME"});
    checkError([&] { pipeline.run(cv::Mat(2, 2, CV_16S)); }, ErrorKind::Argument, {"16 bits or floats"});
    checkError([&] { pipeline.run(cv::Mat(1, context().limits().textureSize + 1, CV_8U)); }, ErrorKind::Argument,
               {"a side"});
  }
}

TEST_CASE("reads are clamped to the size in use, not to the storage") {
  const std::string text =
      "//!pass padded\n//!input frame\n//!size frame + 6\nvec4 pass(ivec2 p) { return read(frame, p - 3); }\n"
      "//!pass enlarged\n//!input frame\n//!size frame * 3\n"
      "vec4 pass(ivec2 p) { return bilinear(frame, (vec2(p) + 0.5) / 3.0); }";
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline =
        PipelineFolder().load(text, {.executor = executor, .outputs = Names{"padded", "enlarged"}});
    for (const cv::Size size : {cv::Size(40, 30), {13, 9}, {1, 1}}) {
      const cv::Mat image = picture(size, 3, size.width);
      const auto textures = pipeline.run(image);
      cv::Mat expected;
      cv::copyMakeBorder(asRgbaFloats(image), expected, 3, 3, 3, 3, cv::BORDER_REPLICATE);
      checkClose(textures.at("padded"), expected, 1e-6);
      cv::resize(asRgbaFloats(image), expected, size * 3, 0, 0, cv::INTER_LINEAR);
      checkClose(textures.at("enlarged"), expected, 1e-5);
    }
  }
}

TEST_CASE("a number of frames in flight that is out of range is refused") {
  for (const int depth : {-1, 0, 65}) {
    checkError([&] { return PipelineFolder().load(kCopy, {.framesInFlight = depth}); }, ErrorKind::Argument,
               {"in flight"});
  }
}

TEST_CASE("a repeated pass starts from another texture, and parameters change between frames in flight") {
  const std::string text =
      "//!param int count = 1 from 1 to 9\n//!param bool negate = false\n//!param float unused = 0\n"
      "//!pass digits\n//!repeat count from start\n//!size 3\n"
      "ivec4 pass(ivec2 p) { return ivec4(10 * read(digits, p).x + iteration, iterationCount, digits.size); }\n"
      "//!pass start\n//!format rgba32i\n//!size 2\nivec4 pass(ivec2 p) { return ivec4(negate ? -7 : 7); }";
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline =
        PipelineFolder().load(text, {.executor = executor, .outputs = Names{"digits"}, .timePasses = true});
    const cv::Mat frame(1, 1, CV_8U, 0.0);
    for (const int count : {1, 4, 3}) {
      pipeline.set("count", count);
      pipeline.set("negate", count == 3 ? 1 : 0);
      pipeline.submit(frame);
    }
    checkError([&] { pipeline.submit(frame); }, ErrorKind::Argument, {"in flight"});
    pipeline.setOutputs({});
    for (const cv::Vec4i& expected : {cv::Vec4i(70, 1, 2, 2), {70123, 4, 3, 3}, {-6988, 3, 3, 3}})
      CHECK(pipeline.collect().at("digits").at<cv::Vec4i>(2, 2) == expected);
    REQUIRE(pipeline.passTimes().size() == 3);
    CHECK(pipeline.passTimes().back().name == "digits");
    CHECK(pipeline.textureNames() == Names{"frame", "start", "digits"});
    CHECK(pipeline.passNames() == Names{"start", "digits"});
    CHECK_FALSE(pipeline.usesHistory());

    const std::size_t bytes = context().allocatedBytes();
    CHECK(pipeline.run(frame).empty());
    CHECK(context().read(pipeline.texture("digits")).at<cv::Vec4i>(0)[0] == -6988);
    CHECK(context().allocatedBytes() == bytes);

    checkError([&] { pipeline.set("cuont", 1); }, ErrorKind::Argument, {"did you mean 'count'?"});
    checkError([&] { pipeline.set("count", 10); }, ErrorKind::Argument, {"from 1 to 9"});
    checkError([&] { pipeline.set("negate", 0.5); }, ErrorKind::Argument, {"true or false"});
    checkError([&] { pipeline.set("unused", std::nan("")); }, ErrorKind::Argument, {"nan"});
    checkError([&] { pipeline.setOutputs({"digit"}); }, ErrorKind::Argument, {"did you mean 'digits'?"});
  }
}

TEST_CASE("history starts at zero, and again after a reset or a change of size") {
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline = PipelineFolder().load(kSum, {.executor = executor});
    CHECK(pipeline.usesHistory());
    checkError([&] { std::ignore = pipeline.texture("sum"); }, ErrorKind::Argument, {"run a frame first"});
    CHECK(sumAfter(pipeline, 1) == cv::Vec4f(1, 0, 0, 0));
    CHECK(sumAfter(pipeline, 2) == cv::Vec4f(3, 1, 1, 0));
    pipeline.set("side", 0);
    checkError([&] { sumAfter(pipeline, 100); }, ErrorKind::Argument, {"p.glsl:4: with a frame of 3x3", "is 0"});
    pipeline.set("side", 1);
    CHECK(sumAfter(pipeline, 4) == cv::Vec4f(7, 2, 2, 0));
    pipeline.reset();
    CHECK(sumAfter(pipeline, 5) == cv::Vec4f(5, 0, 0, 0));
    CHECK(sumAfter(pipeline, 6, 2) == cv::Vec4f(6, 0, 0, 0));
    CHECK(sumAfter(pipeline, 1, 2) == cv::Vec4f(7, 6, 1, 0));
    pipeline.set("side", 2);
    CHECK(sumAfter(pipeline, 8, 2) == cv::Vec4f(8, 0, 0, 0));
  }
}

TEST_CASE("a reload keeps what was chosen, and a failed one keeps the pipeline") {
  const PipelineFolder files;
  const auto source = [](const std::string& parameters) {
    return parameters + "\n#include \"value.glsl\"\n//!pass sum\nvec4 pass(ivec2 p) { return vec4(a, b, c, VALUE); }";
  };
  writeText(files.folder / "value.glsl", "#define VALUE 1");
  ShaderPipeline pipeline =
      files.load(source("//!param int a = 0\n//!param int b = 0\n//!param int c = 0"), {.parameters = {{"a", 5}}});
  pipeline.set("b", 6);
  CHECK(pipeline.files() == std::vector<std::filesystem::path>{files.folder / "p.glsl", files.folder / "value.glsl"});

  writeText(files.folder / "value.glsl", "#include \"new.glsl\"");
  checkError([&] { pipeline.reload(); }, ErrorKind::Shader, {"value.glsl:1: "});
  CHECK(pipeline.files().front() == files.folder / "new.glsl");
  CHECK(sumAfter(pipeline, 0) == cv::Vec4f(5, 6, 0, 1));

  writeText(files.folder / "new.glsl", "#define VALUE 2");
  writeText(files.folder / "p.glsl", source("//!param int a = 1\n//!param int b = 2 from 0 to 3\n//!param int c = 3"));
  pipeline.reload();
  CHECK(sumAfter(pipeline, 0) == cv::Vec4f(5, 2, 3, 2));
}

TEST_CASE("the pyramid stage gives OpenCV's reductions") {
  const std::string text =
      "//!pyramid colour\n//!input frame\n//!levels 3\n//!pyramid grey\n//!input red\n//!ratio 1.3\n//!levels 20\n"
      "//!pass red\n//!input frame\n//!format r32f\nvec4 pass(ivec2 p) { return read(frame, p); }";
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline = PipelineFolder().load(text, {.executor = executor});
    for (const cv::Size size : {cv::Size(36, 20), {52, 44}}) {
      pipeline.run(picture(size, 3));
      const auto read = [&](const char* name) { return context().read(pipeline.texture(name)); };
      checkClose(read("colour0"), read("frame"), 0);
      cv::Mat expected;
      cv::resize(read("frame"), expected, size / 4, 0, 0, cv::INTER_AREA);
      checkClose(read("colour2"), expected, 1);  // OpenCV rounds halves to even.
      cv::resize(channelOf(read("frame"), 0), expected, {cvRound(size.width / 1.3), cvRound(size.height / 1.3)}, 0, 0,
                 cv::INTER_LINEAR_EXACT);
      checkClose(read("grey1"), expected, 0);
      CHECK(read("grey19").size() == cv::Size(1, 1));
    }
  }
}

TEST_CASE("the convolution stage gives a direct convolution, across tiles and as its kernel changes") {
  const PipelineFolder files;
  media::writeImage(files.folder / "my taps.png", picture({3, 5}, 3));
  const std::string text =
      "//!param int side = 4\n//!param float slope = 1\n//!lookup taps = \"my taps.png\"\n"
      "//!pass ramp\n//!size side, 3\nvec4 pass(ivec2 p) { return vec4(slope * p.x - p.y, 9, 9, 9) / 16.0; }\n"
      "//!pass red\n//!input frame\n//!format r32f\nvec4 pass(ivec2 p) { return read(frame, p); }\n"
      "//!convolve live\n//!input frame\n//!kernel ramp\n//!convolve stored\n//!input red\n//!kernel taps\n//!border "
      "zero";
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline =
        files.load(text, {.executor = executor, .outputs = Names{"live", "stored", "ramp", "taps"}});
    for (const auto& [width, side, slope] : {std::tuple(21, 4, 1), {21, 4, -2}, {21, 11, 1}, {1301, 4, 1}}) {
      pipeline.set("side", side);
      pipeline.set("slope", slope);
      const cv::Mat image = picture({width, 7}, 3);
      const auto textures = pipeline.run(image);
      const auto direct = [&](int channel, const char* kernel, int border) {
        return reference::convolve(channelOf(asRgbaFloats(image), channel), channelOf(textures.at(kernel), 0), border);
      };
      for (int channel = 0; channel < 4; ++channel)
        checkSignalToNoise(channelOf(textures.at("live"), channel), direct(channel, "ramp", cv::BORDER_REFLECT_101),
                           100);
      checkSignalToNoise(textures.at("stored"), direct(0, "taps", cv::BORDER_CONSTANT), 100);
      checkClose(textures.at("taps"), asRgbaFloats(picture({3, 5}, 3)), 1e-6);
    }
  }
}

TEST_CASE("the Gaussian example is cv::GaussianBlur") {
  ShaderPipeline pipeline(context(), example("gaussian.glsl"));
  for (const cv::Mat& image : examplePictures()) {
    for (const auto& [sigma, side] : {std::pair(2.0, 13), {12.5, 77}}) {
      pipeline.set("sigma", sigma);
      cv::Mat expected;
      cv::GaussianBlur(asRgbaFloats(image), expected, {side, side}, sigma, sigma, cv::BORDER_REPLICATE);
      checkClose(pipeline.run(image).at("blurred"), expected, 1e-5);
    }
  }
}

TEST_CASE("the Canny example is cv::Canny, and its hysteresis matters") {
  ShaderPipeline pipeline(context(), example("canny.glsl"), {.outputs = Names{"edges", "ridges"}});
  for (const cv::Mat& image : examplePictures()) {
    cv::Mat expected;
    cv::GaussianBlur(greyLevels(image), expected, {5, 5}, 0, 0, cv::BORDER_REPLICATE);
    cv::Canny(expected.clone(), expected, 40, 120, 3, true);
    const auto textures = pipeline.run(image);
    checkClose(textures.at("edges"), expected, 0);
    CHECK(cv::countNonZero(expected) > cv::countNonZero(textures.at("ridges") == 255) + 5);
  }
}

TEST_CASE("the jump-flood example is cv::distanceTransform") {
  ShaderPipeline pipeline(context(), example("distance.glsl"), {.outputs = Names{"distances"}});
  for (const cv::Mat& image : examplePictures()) {
    cv::Mat expected;
    cv::distanceTransform(greyLevels(image) >= 64, expected, cv::DIST_L2, cv::DIST_MASK_PRECISE);
    checkClose(pipeline.run(image).at("distances"), expected, 1e-4);
  }
  checkClose(pipeline.run(cv::Mat(1, 1, CV_8U, 255)).at("distances"), cv::Mat(1, 1, CV_32F, -1), 0);
}

TEST_CASE("the background example is a running average, and its goldens do not hinge on rounding") {
  for (const double rate : {0.02, 0.7}) {
    ShaderPipeline pipeline(context(), example("background.glsl"),
                            {.parameters = {{"rate", rate}}, .outputs = Names{"background", "moving"}});
    cv::Mat background;
    for (const char* name : {"0.png", "1.png", "2.png", "3.png"}) {
      const cv::Mat image = media::readImage(example("pictures/walk/") + name);
      if (background.empty()) background = asRgbaFloats(image);
      const cv::Mat apart = cv::abs(asRgbaFloats(image) - background);
      const cv::Mat largest = cv::max(cv::max(channelOf(apart, 0), channelOf(apart, 1)), channelOf(apart, 2));
      CHECK(cv::countNonZero(cv::abs(largest - 0.15) < 1e-4) == 0);
      cv::Mat moving;
      cv::medianBlur(largest > 0.15, moving, 3);
      cv::accumulateWeighted(asRgbaFloats(image), background, rate);
      const auto textures = pipeline.run(image);
      checkClose(textures.at("background"), background, 1e-6);
      checkClose(textures.at("moving"), moving, 0);
      CHECK((cv::countNonZero(moving) > 25) == (name[0] != '0'));
    }
  }
}

TEST_CASE("the glow example is OpenCV's reduction, filter and enlargement") {
  const cv::Mat image = picture({60, 40}, 3);
  cv::Mat1f disc(17, 17);
  disc.forEach([](float& tap, const int* at) {
    tap = static_cast<float>(std::clamp(8.5 - std::hypot(at[0] - 8, at[1] - 8), 0.0, 1.0) / (CV_PI * 64));
  });
  cv::Mat glow;
  cv::resize(image, glow, {30, 20}, 0, 0, cv::INTER_AREA);
  cv::max(cv::Mat(asRgbaFloats(glow) - cv::Scalar(0.6, 0.6, 0.6, 1)), cv::Mat::zeros(glow.size(), CV_32FC4), glow);
  cv::filter2D(glow, glow, -1, disc);
  cv::resize(glow, glow, image.size());
  checkClose(ShaderPipeline(context(), example("glow.glsl")).run(image).at("glowing"), asRgbaFloats(image) + 1.5 * glow,
             1e-4);
}
