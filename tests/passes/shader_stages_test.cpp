#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include <fragsight/detector.hpp>
#include <fragsight/network.hpp>
#include <fragsight/object_detector.hpp>
#include <fragsight/scene_classifier.hpp>

#include "engine/device.hpp"
#include "passes/common/opencv_geometry.hpp"
#include "passes/core/frame.hpp"
#include "passes/user/spec.hpp"
#include "tests/support/pipelines.hpp"
#include "toolkit/media/codecs.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

cv::Mat randomFloats(cv::Size size, int channels, double low, double high) {
  cv::Mat values(size, CV_32FC(channels));
  cv::RNG(size.area()).fill(values, cv::RNG::UNIFORM, low, high);
  return values;
}

/// Every pixel of it is as good as any other to match.
cv::Mat smoothNoise(cv::Size size, double sigma) {
  cv::Mat noise;
  cv::GaussianBlur(randomFloats(size, 1, 0, 1), noise, {}, sigma);
  cv::normalize(noise, noise, 0, 255, cv::NORM_MINMAX, CV_8U);
  return noise;
}

/// Texel i has item i's box, and below it its point, score and class.
std::string listCopier(const std::string& list) {
  return fmt::format(
      "//!pass copied\n//!input {0}\n//!size 40, 2\nvec4 pass(ivec2 p) {{\n  if (p.x >= lengthOf({0})) return "
      "vec4(-1);\n"
      "  return p.y == 0 ? boxOf({0}, p.x) : vec4(pointOf({0}, p.x), scoreOf({0}, p.x), classOf({0}, p.x));\n}}\n",
      list);
}

void checkCopied(const cv::Mat& copied, const std::vector<ShaderItem>& items) {
  cv::Mat4f expected(2, 40, cv::Vec4f::all(-1));
  for (int i = 0; i < std::min<int>(40, static_cast<int>(items.size())); ++i) {
    const auto& [box, score, classId, label] = items[i];
    expected(0, i) = {box.x, box.y, box.width, box.height};
    expected(1, i) = {box.x + box.width / 2, box.y + box.height / 2, score, static_cast<float>(classId)};
  }
  checkClose(copied, expected, 1e-4);
}

}  // namespace

TEST_CASE("vectors, colours, matrices and arrays reach a pass, and rgba16f keeps halves") {
  const std::string text =
      "//!param colour tint = 1, 0.5, 0\n//!param mat2x3 m = mat2x3(1, 2, 3, 4, 5, 6)\n//!param mat3 unit = 2\n"
      "//!param ivec2 steps[2] = 7 from 0 to 9\n//!pass a\n//!format rgba16f\n"
      "vec4 pass(ivec2 p) { return vec4(unit * m[1] * tint.rgb, tint.a * steps[1].y + 1e-4); }";
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline = PipelineFolder().load(text, {.executor = executor, .parameters = {{"steps[3]", 3}}});
    CHECK(pipeline.run(cv::Mat(1, 1, CV_8U, 0.0)).at("a").at<cv::Vec4f>(0) == cv::Vec4f(8, 5, 0, 3));
    checkError([&] { pipeline.set("tint[1]", 2); }, ErrorKind::Argument, {"from 0 to 1"});
  }
}

TEST_CASE("a further input keeps an image's depth and alpha, and follows a texture") {
  const std::string text = "//!image other\n//!pass a\n//!input other\nvec4 pass(ivec2 p) { return read(other, p); }";
  const cv::Mat frame(2, 2, CV_8U, 0.0);
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline = PipelineFolder().load(text, {.executor = executor});
    checkError([&] { pipeline.run(frame); }, ErrorKind::Argument, {"p.glsl:1: the input 'other' has no picture"});
    cv::Mat deep(3, 5, CV_16UC4, {1, 2, 65535, 4});
    pipeline.bind("other", deep);
    deep = 0;
    for (int i = 0; i < 2; ++i)
      checkClose(pipeline.run(frame).at("a") * 65535, cv::Mat(3, 5, CV_32FC4, {65535, 2, 1, 4}), 1e-3);

    const engine::Device::Scope scope(deviceOf(context()));
    engine::Texture texture(deviceOf(context()), {Format::R32F, {4, 1}});
    pipeline.bind("other", texture.view());
    for (const double value : {-3.0, 9.0}) {
      texture.assign(Format::R32F, cv::Mat(1, 4, CV_32F, value));
      checkClose(pipeline.run(frame).at("a"), cv::Mat(1, 4, CV_32FC4, {value, value, value, 1}), 0);
    }
    checkError([&] { pipeline.bind("otter", frame); }, ErrorKind::Argument, {"did you mean 'other'?"});
  }
}

TEST_CASE("a frame that is run again has the same frame before it") {
  const PipelineFolder files;
  writeText(files.folder / "p.glsl",
            "//!pass sum\n//!input frame, previous.sum\nvec4 pass(ivec2 p) { return read(previous.sum, p) + "
            "read(frame, p); }");
  const auto pipeline = makePipeline(shaderSpec(), context(), ShaderSettings{{}, files.folder / "p.glsl"});
  for (const auto& [again, value, sum] :
       {std::tuple(true, 9, 9), {true, 1, 1}, {false, 2, 3}, {true, 4, 5}, {true, 6, 7}, {false, 1, 8}}) {
    if (again) pipeline->rewind();
    pipeline->run(Frame(cv::Mat(1, 1, CV_32F, value)));
    CHECK(context().read(pipeline->texture("sum")).at<float>(0) == sum);
  }
}

TEST_CASE("a float pyramid is OpenCV's reduction by area, and a pass over it goes from coarse to fine") {
  const std::string text =
      "//!pyramid scaled\n//!input frame\n//!format rgba32f\n//!levels 3\n//!ratio 1.7\n"
      "//!pass digits\n//!over scaled\n//!input scaled\n//!format r32ui\n//!repeat 2 from coarser.digits\n"
      "uvec4 pass(ivec2 p) { return 10u * read(digits, p) + uint(scaled.size == targetSize ? level + 1 : 9); }";
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline = PipelineFolder().load(text, {.executor = executor});
    CHECK(pipeline.passNames() == Names{"scaled", "digits2", "digits1", "digits0"});
    for (const cv::Size size : {cv::Size(37, 23), {2, 1}}) {
      checkClose(pipeline.run(randomFloats(size, 4, -50, 50)).at("digits0"), cv::Mat(size, CV_32S, 332211), 0);
      cv::Mat expected = context().read(pipeline.texture("frame"));
      for (const char* name : {"scaled0", "scaled1", "scaled2"}) {
        const cv::Mat level = context().read(pipeline.texture(name));
        cv::resize(expected.clone(), expected, level.size(), 0, 0, cv::INTER_AREA);
        checkClose(level, expected, 1e-4);
      }
    }
  }
}

TEST_CASE("reductions are those of plain loops, at any size") {
  const std::string text =
      "//!sum total\n//!input frame\n//!minimum least\n//!input frame\n//!maximum most\n//!input frame\n"
      "//!histogram counts\n//!input frame\n//!bins 5\n//!range -10 to 30\n";
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline = PipelineFolder().load(
        text, {.executor = executor, .outputs = Names{"frame", "total", "least", "most", "counts"}});
    for (const cv::Size size : {cv::Size(1, 1), {67, 9}, {8, 515}, {3, 2}}) {
      cv::Mat whole;
      randomFloats(size, 4, -20, 40).convertTo(whole, CV_32S);
      whole.convertTo(whole, CV_32F, 1, 0.5);
      const auto textures = pipeline.run(whole);
      cv::Vec4f total;
      cv::Vec4f least = cv::Vec4f::all(99);
      cv::Vec4f most = -least;
      cv::Mat4f counts(1, 5, cv::Vec4f());
      for (const cv::Vec4f& texel : cv::Mat4f(textures.at("frame"))) {
        total += texel;
        for (int c = 0; c < 4; ++c) {
          least[c] = std::min(least[c], texel[c]);
          most[c] = std::max(most[c], texel[c]);
          ++counts(std::clamp(cvFloor((texel[c] + 10) / 8), 0, 4))[c];
        }
      }
      CHECK(textures.at("total").at<cv::Vec4f>(0) == total);
      CHECK(textures.at("least").at<cv::Vec4f>(0) == least);
      CHECK(textures.at("most").at<cv::Vec4f>(0) == most);
      checkClose(textures.at("counts"), counts, 0);
    }
  }
}

TEST_CASE("a value on the edge between two bins counts in the upper one") {
  for (const auto& [bins, low, width] : {std::array{100, 0, 1}, {55, -7, 41}}) {
    cv::Mat1f edges(1, bins);
    for (int bin = 0; bin < bins; ++bin) edges(bin) = static_cast<float>(low + bin * width);
    const std::string text = fmt::format("//!histogram counts\n//!input frame\n//!bins {}\n//!range {} to {}", bins,
                                         low, low + bins * width);
    for (const Executor executor : kExecutors) {
      cv::Mat counts;
      cv::extractChannel(PipelineFolder().load(text, {.executor = executor}).run(edges).at("counts"), counts, 0);
      checkClose(counts, cv::Mat(1, bins, CV_32F, 1), 0);
    }
  }
}

TEST_CASE("a list has the texels above zero in reading order, and never drops one in silence") {
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline = PipelineFolder().load(
        "//!list spots\n//!input frame\n//!capacity 30\n" + listCopier("spots"), {.executor = executor});
    for (const auto& [size, high] : {std::pair(cv::Size(23, 31), 0.03), {{5, 6}, 99.0}, {{4, 4}, -0.5}}) {
      cv::Mat values = randomFloats(size, 1, high - 1, high);
      values.at<float>(0) = high > 1 ? 1 : 0;
      std::vector<cv::Point> expected;
      cv::findNonZero(values > 0, expected);
      const cv::Mat copied = pipeline.run(values).at("copied");
      const std::vector<ShaderItem> points = pipeline.items("spots");
      REQUIRE(points.size() == expected.size());
      for (std::size_t i = 0; i < points.size(); ++i) {
        CHECK(points[i].box == cv::Rect2f(cv::Point2f(expected[i]) + cv::Point2f(0.5, 0.5), cv::Size2f()));
        CHECK(points[i].score == values.at<float>(expected[i]));
      }
      checkCopied(copied, points);
    }
    checkError([&] { pipeline.run(cv::Mat(1, 31, CV_32F, 1)); }, ErrorKind::Argument,
               {"p.glsl:1: 'spots' has 31 points"});
  }
}

TEST_CASE("stages find what their pipelines do, from one upload, and later passes read their boxes") {
  const PipelineFolder files;
  smallModel().save(files.folder / "small.safetensors");
  const std::string network = testData("networks/toys/yolox.onnx");
  ShaderPipeline pipeline = files.load(
      "//!stage windows = detect\n//!model small.safetensors\n//!set threshold = -9\n//!set max_detections = 5\n"
      "//!stage things = detect\n//!model " +
      network + "\n//!set names = a,b,c\n" + listCopier("things"));
  const cv::Mat image = media::readImage(testData("networks/toys/mosaic.png"));
  const Frame frame(image);
  const cv::Mat copied = pipeline.run(frame).at("copied");
  CHECK(dataOf(frame).uploadCount() == 1);

  DetectorOptions few;
  few.threshold = -9;
  few.maxDetections = 5;
  const std::vector<Detection> windows = Detector(context(), smallModel(), few).detect(frame);
  REQUIRE(windows.size() == 5);
  REQUIRE(pipeline.items("windows").size() == 5);
  for (std::size_t i = 0; const ShaderItem& item : pipeline.items("windows")) {
    CHECK(item.box == windows[i].box);
    CHECK(item.score == windows[i++].score);
  }
  ObjectOptions named;
  named.names = {"a", "b", "c"};
  const auto things = ObjectDetector(context(), NetworkModel::load(network), named).detect(frame);
  REQUIRE(things.size() > 1);
  REQUIRE(pipeline.items("things").size() == things.size());
  for (std::size_t i = 0; const ShaderItem& item : pipeline.items("things")) {
    CHECK(std::tuple(item.box, item.classId, item.label) ==
          std::tuple(things[i].box, things[i].classId, named.names.at(things[i].classId)));
    ++i;
  }
  checkCopied(copied, pipeline.items("things"));
}

TEST_CASE("a tracker as a stage starts again with each sequence") {
  ShaderPipeline pipeline = PipelineFolder().load("//!stage followed = track\n//!box 30, 20, 90, 80");
  CHECK(pipeline.usesHistory());
  const cv::Mat scene = smoothNoise({170, 130}, 3);
  for (const int shift : {0, 3, 0, 2}) {
    if (shift == 0) pipeline.reset();
    CHECK(pipeline.run(scene(cv::Rect(shift, 0, 160, 128))).empty());
    REQUIRE(pipeline.items("followed").size() == 1);
    CHECK(std::abs(pipeline.items("followed")[0].box.x - static_cast<float>(30 - shift)) < 1);
  }
}

TEST_CASE("a network's tensors and another shader's picture size the passes that read them") {
  const PipelineFolder files;
  const std::string model = testData("networks/mask.onnx");
  writeText(files.folder / "dim.frag",
            "uniform sampler2D picture;\nuniform vec2 gain;\nuniform float time;\nvarying vec2 uv;\n"
            "void main() { gl_FragColor = texture2D(picture, uv) * gain.y + time; }");
  ShaderPipeline pipeline =
      files.load("//!stage mask = network\n//!model " + model +
                     "\n//!set precision = fp32\n//!tensor inner = features\n"
                     "//!stage dimmed = shader\n//!file dim.frag\n//!input mask\n//!set gain = 0, 0.5\n"
                     "//!pass wide\n//!input dimmed\n//!size dimmed.width * 2, dimmed.height\nvec4 pass(ivec2 p) { "
                     "return read(dimmed, p); }",
                 {.outputs = Names{"inner", "wide"}});
  CHECK(std::ranges::count(pipeline.files(), std::filesystem::path(files.folder / "dim.frag")) == 1);
  Network network(context(), NetworkModel::load(model).withOutputs({"mask", "features"}),
                  {.precision = Precision::Fp32});
  for (const cv::Size size : {cv::Size(50, 40), {20, 9}}) {
    const cv::Mat image = picture(size, 3);
    const auto textures = pipeline.run(Frame(image, {2}));
    std::vector<Tensor> tensors = network.run(image);
    REQUIRE(textures.at("wide").size() == cv::Size(64, 24));
    checkClose(channelOf(textures.at("wide").colRange(0, 32), 0),
               cv::Mat(24, 32, CV_32F, tensors[0].values.data()) / 2 + 2, 1e-5);
    // Channel 5 is the second of the second picture.
    checkClose(channelOf(textures.at("inner").rowRange(24, 48), 1),
               cv::Mat(240, 32, CV_32F, tensors[1].values.data()).rowRange(120, 144), 1e-5);
  }
}

TEST_CASE("a mistake in a stage is reported at its line") {
  const PipelineFolder files;
  for (const auto& [text, place, cure] : std::vector<std::array<std::string, 3>>{
           {"//!stage a = peple", "p.glsl:1", "did you mean 'people'?"},
           {"//!stage a = limbs\n//!set angels = 4", "p.glsl:2", "did you mean 'angles'?"},
           {"//!stage a = limbs\n//!set angles = 2.5", "p.glsl:2", "whole number"},
           {"//!stage a = limbs\n//!model m", "p.glsl:2", "takes no model"},
           {"//!stage a = network", "p.glsl:1", "//!model FILE"},
           {"//!stage a = track", "p.glsl:1", "//!box X, Y"},
           {"//!stage a = shader\n//!file p.glsl", "p.glsl:1", "cannot have another"},
           {"//!list a\n//!input frame\n//!sum b\n//!input a", "p.glsl:4", "is a list"},
           {"//!histogram a\n//!range 1 to 1", "p.glsl:2", "go upward"},
           {"//!pass a\n//!over b", "p.glsl:2", "no pyramid 'b' above"},
           {"//!pass a\n//!input coarser.a", "p.glsl:2", "under //!over"},
           {"//!param vec3 v = 1, 2", "p.glsl:1", "takes 3 numbers"}}) {
    INFO(text);
    checkError([&, &text = text] { std::ignore = files.load(text); }, ErrorKind::Shader, {place + ": ", cure});
  }
}

TEST_CASE("the flow example finds a shift that is wider than its window") {
  const cv::Mat before = smoothNoise({96, 80}, 3);
  const cv::Vec2f shift(5.5, -3.25);
  cv::Mat after;
  cv::warpAffine(before, after, cv::Matx23f(1, 0, shift[0], 0, 1, shift[1]), before.size(), cv::INTER_CUBIC,
                 cv::BORDER_REFLECT);
  ShaderPipeline pipeline(context(), example("flow.glsl"), {.outputs = Names{"flow0"}});
  CHECK(cv::norm(pipeline.run(before).at("flow0")) == 0);
  const cv::Mat2f flow = pipeline.run(after).at("flow0")(cv::Rect(12, 12, 72, 56));
  const auto close =
      std::ranges::count_if(flow, [&](const cv::Vec2f& moved) { return cv::norm(moved - shift) < 0.25; });
  CHECK(static_cast<double>(close) > 0.95 * static_cast<double>(flow.total()));
}

TEST_CASE("the corners example lists the peaks of cv::cornerHarris") {
  const cv::Mat image = smoothNoise({61, 47}, 1.5);
  cv::Mat response;
  cv::Mat nearby;
  cv::cornerHarris(image, response, 3, 3, 0.04, cv::BORDER_REPLICATE);
  cv::dilate(response, nearby, cv::Mat());
  double highest = 0;
  cv::minMaxLoc(response, nullptr, &highest);
  std::vector<cv::Point> expected;
  cv::findNonZero((response == nearby) & (response >= 0.02 * highest), expected);
  ShaderPipeline pipeline(context(), example("corners.glsl"));
  pipeline.run(image);
  std::vector<cv::Point> found;
  for (const ShaderItem& corner : pipeline.items("corners")) {
    found.emplace_back(cvFloor(corner.box.x), cvFloor(corner.box.y));
    CHECK(std::abs(corner.score - response.at<float>(found.back())) < 1e-5 * highest);
  }
  CHECK(found.size() > 20);
  CHECK(found == expected);
}

TEST_CASE("the equalisation example is cv::equalizeHist") {
  ShaderPipeline pipeline(context(), example("equalise.glsl"));
  for (const cv::Mat& image : {cv::Mat(smoothNoise({61, 47}, 2) / 3 + 40), cv::Mat(3, 3, CV_8U, 70)}) {
    cv::Mat expected;
    cv::equalizeHist(image, expected);
    checkClose(pipeline.run(image).at("equalised"), expected, 0);
  }
}

TEST_CASE("the stereo example finds a near square before a far wall") {
  const cv::Mat wall = smoothNoise({90, 50}, 0.6);
  const cv::Mat square = smoothNoise({24, 24}, 0.6);
  const cv::Mat left = wall.colRange(0, 80).clone();
  const cv::Mat right = wall.colRange(2, 82).clone();
  square.copyTo(left(cv::Rect(40, 12, 24, 24)));
  square.copyTo(right(cv::Rect(31, 12, 24, 24)));
  ShaderPipeline pipeline(context(), example("stereo.glsl"),
                          {.parameters = {{"range", 12}}, .outputs = Names{"disparity"}});
  pipeline.bind("right", right);
  const cv::Mat disparity = pipeline.run(left).at("disparity");
  checkClose(disparity(cv::Rect(43, 15, 18, 18)), cv::Mat(18, 18, CV_32F, 9), 0);
  checkClose(disparity.colRange(5, 29), cv::Mat(50, 24, CV_32F, 2), 0);
}

TEST_CASE("the undistortion example is OpenCV's, and finds the people in its result" * kNeedsSample) {
  const cv::Mat image = sampleFrame()(cv::Rect(448, 120, 256, 240));
  const std::vector distortion{-0.3, 0.1, 0.01, -0.02, 0.05};
  ShaderPipeline pipeline(context(), example("undistort.glsl"));
  pipeline.setValues("focal", {300, 320});
  pipeline.setValues("offset", {4, -2});
  pipeline.setValues("distortion", distortion);
  const cv::Mat straight = pipeline.run(image).at("straight");
  const cv::Matx33d camera(300, 0, 131.5, 0, 320, 117.5, 0, 0, 1);
  cv::Mat places;
  cv::Mat expected;
  cv::initUndistortRectifyMap(camera, distortion, cv::noArray(), camera, image.size(), CV_32FC2, places, cv::noArray());
  cv::remap(asRgbaFloats(image), expected, places, cv::noArray(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  checkClose(straight, expected, 1.0 / 32);  // OpenCV rounds each of a place's two numbers to a 32nd of a pixel.
  const std::vector<Detection> people = Detector(context(), HogModel::people()).detect(pipeline.texture("straight"));
  REQUIRE(!people.empty());
  REQUIRE(pipeline.items("people").size() == people.size());
  CHECK(pipeline.items("people")[0].box == people[0].box);
}

TEST_CASE("the portrait example blurs what its network does not mark") {
  const PipelineFolder files;
  std::filesystem::copy_file(testData("networks/mask.onnx"), files.folder / "selfie_segmentation.onnx");
  const cv::Mat image = picture({64, 48}, 3);
  Tensor tensor = Network(context(), NetworkModel::load(testData("networks/mask.onnx"))).run(image).at(0);
  cv::Mat person;
  cv::resize(cv::Mat(24, 32, CV_32F, tensor.values.data()), person, image.size());
  cv::merge(std::vector(4, person), person);
  const auto blurred = [](const cv::Mat& values) {
    cv::Mat result;
    cv::GaussianBlur(values, result, {13, 13}, 2, 2, cv::BORDER_REPLICATE);
    return result;
  };
  const cv::Mat weights = cv::Scalar::all(1.001) - person;
  const cv::Mat behind = blurred(asRgbaFloats(image).mul(weights)) / blurred(weights);
  checkClose(files.load(readText(example("portrait.glsl")), {.parameters = {{"sigma", 2}}}).run(image).at("portrait"),
             behind + person.mul(asRgbaFloats(image) - behind), 1e-4);
}
