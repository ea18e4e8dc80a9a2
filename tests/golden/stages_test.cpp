#include <fragsight/convolver.hpp>

#include "tests/golden/goldens.hpp"
#include "tests/support/hog_scan.hpp"
#include "tests/support/keypoint_rig.hpp"
#include "tests/support/limb_search.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/scenes.hpp"

using namespace fragsight;
using namespace fragsight::test;

// The tests in tests/passes bound each device's distance from an exact reference. Two devices may err opposite ways,
// so the largest difference allowed here is twice that bound. A stage with no tolerance is exact on every device.
namespace {

using Stages = std::vector<StageOutput>;

constexpr std::array kWithoutKernels{kSchedules[0], kSchedules[1]};

/// Rounding errors reach their bound at few texels, and a fault that shifts all of them a little shows in the mean.
constexpr regression::Tolerance twice(double bound) { return {2 * bound, bound / 2}; }

/// `checkSignalToNoise` at 100 dB: 1e-4 of the signal's RMS at worst and 1e-5 in all. The RMS is under the largest.
constexpr regression::Tolerance kAfterTransforms{2e-4, 2e-5};

cv::Mat converted(const cv::Mat& values, int depth, double scale = 1) {
  cv::Mat result;
  values.convertTo(result, depth, scale);
  return result;
}

cv::Mat read(const engine::Workspace& workspace, const char* name) {
  return context().read(workspace.texture(name).view());
}

/// A channel for each number below `count`.
cv::Mat merged(int count, const std::function<cv::Mat(int)>& plane) {
  std::vector<cv::Mat> planes(count);
  for (int i = 0; i < count; ++i) planes[i] = plane(i);
  cv::Mat all;
  cv::merge(planes, all);
  return all;
}

/// As points, with a full turn for all the bins, since the last position and the first are the same.
cv::Mat gradientPoints(const cv::Mat_<cv::Vec6d>& gradients, int bins) {
  cv::Mat_<cv::Vec2f> points(gradients.size());
  points.forEach([&](cv::Vec2f& point, const int* at) {
    const cv::Vec6d& pixel = gradients(at[0], at[1]);
    const double angle = 2 * CV_PI * pixel[1] / bins;
    point = cv::Vec2d(std::cos(angle), std::sin(angle)) * pixel[0];
  });
  return {points};
}

void checkHog(const std::string& name, const HogGeometry& geometry) {
  const HogModel model = randomModel(geometry);
  const bool cues = geometry.norm == HogNorm::PerCell;
  // The histograms' error and their own. In a score these add up as independent errors do.
  const double featureBound = 2e-4 + (cues ? 3e-4 : 1e-5);
  const double scoreBound = featureBound * cv::norm(model.weights);
  const cv::Mat image = picture(geometry.window + cv::Size(9, 5), 3, 2);
  checkGoldens(name, kSchedules, [&](const Schedule& schedule) {
    const HogScan scan(schedule, model, image, {model, {.scaleStep = 2, .padding = cv::Size(4, 6)}}, false, -1e9);
    const engine::Workspace& workspace = scan.workspace;
    const HogLayout layout(geometry);
    Stages stages{{"pyramid", readAtlas(workspace)}};
    if (!schedule.kernels) {
      const cv::Mat_<cv::Vec6d> gradients = readGradients(workspace, geometry);
      // 1.6e-5 in magnitude, and 2.5e-4 of one of at least 8 bins.
      stages.push_back({"gradients", gradientPoints(gradients, geometry.bins), twice(2.2e-4), Units::OfLargest});
      if (cues)
        stages.push_back({"cues", merged(4, [&](int i) { return converted(channelOf(gradients, 2 + i), CV_8U); })});
    }
    const cv::Mat sums = readChannels(workspace, "histograms", CV_32F, layout.cells.area() * layout.votes);
    const auto addSums = [&](const char* stage, int first, int count) {
      const cv::Mat values = merged(count, [&](int i) { return channelOf(sums, first + i); });
      stages.push_back({stage, values, twice(2e-4), Units::OfLargest});
    };
    // Colours apart, since their sums dwarf the others.
    addSums("histograms", 0, sums.channels() - (cues ? 3 : 0));
    if (cues) addSums("colour_sums", sums.channels() - 3, 3);
    const cv::Mat features = readChannels(workspace, "features", CV_16U, geometry.depth());
    stages.push_back({"features", converted(features, CV_32F, 1 / 65535.0), twice(featureBound)});
    stages.push_back(
        {"row_sums", readChannels(workspace, "row_sums", CV_32F, geometry.grid().height), twice(scoreBound)});
    stages.push_back({"scores", read(workspace, "scores"), twice(scoreBound)});
    return stages;
  });
}

/// A layer's channels as floats, eight to a group and with the groups one below the other.
cv::Mat readChannels(const TextureView& view) {
  const cv::Mat words = context().read(view);
  return converted(cv::Mat(words.size(), CV_16FC(8), words.data, words.step), CV_32F);
}

void checkNetwork(const std::string& name, const FaceNetwork& network, int stride,
                  const std::vector<std::string>& layers) {
  checkGoldens(name, kWithoutKernels, [&](const Schedule& schedule) {
    FaceOptions options{.executor = schedule.executor, .cuda = Cuda::Off};
    options.stride = stride;
    options.maxSize = network.faceSize;
    FaceDetector detector(context(), modelOf(network), options);
    detector.detect(picture({19, 13}, 1, 2));
    Stages stages;
    for (const std::string& layer : layers)
      stages.push_back({layer, readChannels(detector.texture(layer)), twice(0.005), Units::OfLargest});
    stages.push_back({"logits", context().read(detector.texture("logits")), twice(0.005), Units::OfLargest});
    return stages;
  });
}

}  // namespace

TEST_CASE("golden pyramid") {
  const cv::Mat image = picture({35, 27}, 3, 2);
  const std::vector<AtlasPage> pages = packAtlas({{{41, 31}, {-3, -2, 48, 36}},
                                                  {{15, 12}, {-4, -4, 24, 20}},
                                                  {{7, 5}, {-4, -4, 16, 12}},
                                                  {{4, 3}, {-2, -2, 8, 8}}},
                                                 64);
  REQUIRE(pages.size() == 1);
  for (const bool colour : {false, true}) {
    checkGoldens(colour ? "pyramid-colour" : "pyramid-grey", kSchedules, [&](const Schedule& schedule) {
      const engine::Device::Scope scope(deviceOf(context()));
      engine::Workspace workspace(context(), {.executor = schedule.executor, .kernels = schedule.kernels});
      Pyramid pyramid(workspace, {{8, 4}, colour ? Border::Replicate : Border::Reflect, true, colour});
      pyramid.plan(image.size(), pages);
      pyramid.load(FrameUploader(workspace, 1).upload(image, true));
      pyramid.render(0);
      return Stages{{"octaves", readChannels(workspace, "octaves", CV_8U, colour ? 12 : 4)},
                    {"pyramid", readAtlas(workspace)}};
    });
  }
}

TEST_CASE("golden HOG of the paper") {
  checkHog("hog-paper",
           {.window = {32, 40}, .bins = 8, .norm = HogNorm::L2, .epsilon = 32, .gamma = false, .colour = false});
}

TEST_CASE("golden HOG of OpenCV") { checkHog("hog-opencv", {.window = {32, 40}}); }

TEST_CASE("golden HOG of cells") { checkHog("hog-cells", perCell({24, 32}, {8, 8}, 18)); }

TEST_CASE("golden convolution") {
  std::vector<cv::Mat> kernels(5);
  for (int i = 0; i < 5; ++i) {
    kernels[i].create(5 - i, 3 + i, CV_32F);
    cv::RNG(i + 1).fill(kernels[i], cv::RNG::UNIFORM, -1, 1);
  }
  // A convolver's compute executor always uses the kernels.
  checkGoldens("convolution", std::array{kSchedules[0], kSchedules[2]}, [&](const Schedule& schedule) {
    Convolver convolver(context(), kernels, {.executor = schedule.executor});
    convolver.convolve(picture({17, 11}, 3, 2));
    const auto texture = [&](const char* name) { return context().read(convolver.texture(name)); };
    // At 120 dB.
    const regression::Tolerance forward{kAfterTransforms.maximum / 10, kAfterTransforms.mean / 10};
    return Stages{{"canvas", texture("canvas")},
                  {"kernels", texture("kernels")},
                  {"kernel_spectra", texture("kernel_spectra_0"), forward, Units::OfLargest},
                  {"spectrum", texture("spectrum"), forward, Units::OfLargest},
                  {"responses", texture("responses"), kAfterTransforms, Units::OfLargest}};
  });
}

TEST_CASE("golden limb search") {
  checkGoldens("limbs", kSchedules, [](const Schedule& schedule) {
    const Search search(schedule, picture({31, 23}, 3, 2), 1);
    // Of the ten shapes, one of each size in different layers and lanes.
    const auto shapeOf = [](int i) { return 1 + 5 * i; };
    const auto words = [&](const char* name) {
      return merged(10, [&](int shape) { return converted(search.words(name, shape)(search.area), CV_16U); });
    };
    const cv::Rect surrounded = search.area - cv::Point(3, 3) + cv::Size(6, 6);
    // A rank that lies within 0.01 of halfway may be rounded either way, and that may move a peak to a neighbour.
    const regression::Tolerance ranks{1, 0.02};
    const regression::Tolerance twoPeaksMoved{255, 4.5 * 255 / search.area.area()};
    Stages stages{{"canvas", search.read("canvas")(surrounded), twice(1e-6)},
                  {"kernels",
                   merged(2,
                          [&](int i) {
                            return search.mask(shapeOf(i), {29, 29});
                          }),
                   twice(2e-7)},
                  {"responses", merged(6, [&](int i) { return search.response(shapeOf(i / 3), i % 3); }),
                   kAfterTransforms, Units::OfLargest},
                  {"ranks", words("ranks"), ranks}};
    if (!schedule.kernels) stages.push_back({"row_maxima", words("row_maxima"), ranks});
    stages.push_back({"peaks", search.read("peaks")(search.area), twoPeaksMoved});
    return stages;
  });
}

TEST_CASE("golden network with direct outputs") {
  checkNetwork("cnn-direct", smallNetwork(), 4, {"layer0", "layer1", "layer2", "layer3"});
}

TEST_CASE("golden network with a pose manifold, at a stride that keeps a pooling's offsets") {
  using enum Activation;
  const FaceNetwork network =
      randomNetwork({{.channels = 4, .kernel = 3, .activation = Relu, .pooling = Pooling::Max},
                     {.channels = 11, .kernel = 2, .activation = Tanh, .pooling = Pooling::Mean},
                     {.channels = 5, .kernel = 2, .activation = Tanh},
                     {.channels = 9}},
                    Head::PoseManifold);
  checkNetwork("cnn-manifold", network, 2, {"layer0", "layer1", "layer1_subsampled", "layer2", "layer3"});
}

TEST_CASE("golden keypoints") {
  checkGoldens("keypoints", kWithoutKernels, [](const Schedule& schedule) {
    Rig rig(schedule.executor);
    // In the order of strength, which the texture lacks. An orientation can jump, so it is left to the reference.
    cv::Mat_<cv::Vec3f> places;
    for (const cv::KeyPoint& found : rig.find(picture({67, 59}, 1, 2)))
      places.push_back(cv::Vec3f(found.pt.x, found.pt.y, found.size / 2));
    cv::Mat hessians = read(rig.workspace, "hessians");
    hessians.setTo(-100, hessians > 1e29);  // No response, as a value that leaves the pictures readable.
    return Stages{{"integral", read(rig.workspace, "integral")},
                  {"hessians", hessians, twice(1e-3)},
                  {"peaks", read(rig.workspace, "peaks"), twice(1e-3)},
                  {"keypoints", places, twice(1e-3)}};
  });
}

TEST_CASE("golden scene gradients") {
  checkGoldens("scenes", kWithoutKernels, [](const Schedule& schedule) {
    const engine::Device::Scope scope(deviceOf(context()));
    engine::Workspace workspace(context(), {.executor = schedule.executor});
    const std::vector images(2, picture({kSceneSide, kSceneSide}, 1, 2));
    SceneGradients(workspace).run(images);
    // At the left edge, where the two images meet.
    const cv::Mat_<ushort> words = read(workspace, "gradients")(cv::Rect(0, kSceneSide - 24, 48, 48));
    const cv::Mat orientations = words & 31;
    return Stages{{"magnitudes", (words - orientations) / 32}, {"orientations", converted(orientations, CV_8U)}};
  });
}

TEST_CASE("a failure names the first stage that differs and draws it, and a missing golden is one") {
  const TemporaryFolder folder;
  const auto stagesOf = [](float early, float late) {
    return Stages{{"early", cv::Mat(cv::Matx21f(100, early)), {0.02, 0.02}, Units::OfLargest},
                  {"late", cv::Mat(cv::Matx21f(100, late)), {0.02, 0.02}}};
  };
  const auto problemWith = [&](float early, float late) {
    return firstDifference(stagesOf(early, late), folder / "goldens", folder / "pictures");
  };
  CHECK(problemWith(1, 1).starts_with("there is no golden"));
  writeGoldens(stagesOf(1, 1), folder / "goldens");
  CHECK(problemWith(2, 1).empty());
  CHECK(problemWith(2, 2).starts_with("the first stage that differs is 'late'"));
  for (const float wrong : {4.0F, INFINITY, NAN})
    CHECK(problemWith(wrong, 2).starts_with("the first stage that differs is 'early'"));
  CHECK(std::filesystem::exists(folder / "pictures/early.difference.png"));
}
