#include <cfloat>
#include <map>
#include <opencv2/imgproc.hpp>
#include <optional>

#include "tests/reference/hog.hpp"
#include "tests/support/hog_scan.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

cv::Mat asDoubles(const cv::Mat& values, double scale = 1) {
  cv::Mat result;
  values.convertTo(result, CV_64F, scale);
  return result;
}

/// "gradients" in the reference's form. Without cues, the reference's own are filled in.
cv::Mat gradientsBeside(const cv::Mat& expected, const engine::Workspace& workspace, const HogGeometry& geometry) {
  cv::Mat_<cv::Vec6d> gradients = readGradients(workspace, geometry);
  gradients.forEach([&](cv::Vec6d& pixel, const int* at) {
    const auto& theirs = expected.at<cv::Vec6d>(at[0], at[1]);
    // Of the positions that are the same angle, the one nearest to the reference's.
    pixel[1] = theirs[1] + std::remainder(pixel[1] - theirs[1], geometry.bins);
    if (geometry.norm != HogNorm::PerCell) std::copy_n(theirs.val + 2, 4, pixel.val + 2);
  });
  return {gradients};
}

/// What the reference makes of a scan's pyramid, and of the image's levels. It is slow, and the same for all schedules.
struct Expected {
  Expected(const HogScan& scan, const HogModel& model, const cv::Mat& image, cv::Size padding)
      : atlas(readAtlas(scan.workspace)),
        gradients(reference::gradients(atlas, model.geometry)),
        histograms(reference::histograms(gradients, model.geometry)) {
    cv::Mat source = image;
    if (!model.geometry.colour && image.channels() == 3) cv::cvtColor(image, source, cv::COLOR_BGR2GRAY);
    for (const ScanPlan::Level& level : scan.plan->levels()) {
      cv::Mat resized;
      cv::resize(source, resized, level.size, 0, 0, cv::INTER_LINEAR_EXACT);
      levelScores.push_back(reference::scoreLevel(resized, model, padding));
    }
  }

  cv::Mat atlas;
  cv::Mat gradients;
  cv::Mat histograms;
  std::vector<cv::Mat> levelScores;
};

/// Each texture against the reference applied to the texture before it.
void checkEachPass(const engine::Workspace& workspace, const HogModel& model, const Expected& expected) {
  const HogGeometry& geometry = model.geometry;
  const std::vector<std::string> names = workspace.textureNames();
  const auto has = [&](const char* name) { return std::ranges::count(names, name) == 1; };

  checkClose(readAtlas(workspace), expected.atlas, 0);
  if (has("gradients")) {
    INFO("gradients");
    const cv::Mat actual = gradientsBeside(expected.gradients, workspace, geometry);
    // Half a step of the packed word: 1.6e-5 of the largest magnitude, and with up to 18 bins 1.5e-4 in position.
    // To that add float's error in a difference of two roots, which turns the faintest gradients by 1e-4 of a bin.
    const cv::Scalar bound((geometry.gamma ? 22.6 : 361) * 1.6e-5, 1.5e-4 + 1e-4);
    for (int channel = 0; channel < 6; ++channel) {
      CAPTURE(channel);
      checkClose(channelOf(actual, channel), channelOf(expected.gradients.colRange(0, actual.cols), channel),
                 channel < 2 ? bound[channel] : 0);
    }
  }
  const cv::Mat histograms = asDoubles(readChannels(workspace, "histograms", CV_32F, expected.histograms.channels()));
  {
    INFO("histograms");
    // Packed, a position is off by up to 1.5e-4 of a bin; the kernel has only float's rounding.
    const double largest = cv::norm(expected.histograms.reshape(1).t(), cv::NORM_INF);
    checkClose(histograms, expected.histograms.colRange(0, histograms.cols),
               largest * (has("gradients") ? 2e-4 : 2e-5));
  }
  const cv::Mat features = asDoubles(readChannels(workspace, "features", CV_16U, geometry.depth()), 1 / 65535.0);
  {
    INFO("features");
    // Half a 16-bit step; but the root of 1 - cosine turns float's 2e-7 into 2e-4.
    checkClose(features, reference::features(histograms, geometry), geometry.norm == HogNorm::PerCell ? 3e-4 : 1e-5);
  }
  if (!has("partial_scores")) {
    INFO("row_sums");
    checkClose(readChannels(workspace, "row_sums", CV_32F, geometry.grid().height), reference::rowSums(features, model),
               1e-5);
  }
  INFO("scores");
  checkClose(readChannels(workspace, "scores", CV_32F, 1), reference::scores(features, model), 1e-5);
}

void checkScans(const HogGeometry& geometry, const cv::Mat& image, bool expectKernel = true) {
  const HogModel model = randomModel(geometry);
  const ScanRange range(model, {.scaleStep = 1.45, .padding = cv::Size(7, 10)});
  std::optional<Expected> expected;
  for (const Schedule& schedule : kSchedules) {
    INFO(std::string(schedule.name), ", channels: ", image.channels());
    const HogScan scan(schedule, model, image, range, false, -1e9);
    CHECK((std::ranges::count(scan.workspace.textureNames(), "gradients") == 0) == (schedule.kernels && expectKernel));
    if (!expected) expected.emplace(scan, model, image, range.padding);
    checkEachPass(scan.workspace, model, *expected);

    INFO("from the image to the list");
    REQUIRE(std::ssize(scan.listed) == scan.plan->windowCount());
    for (int index = 0; index < std::ssize(scan.plan->levels()); ++index)
      checkClose(scan.levelScores(index), expected->levelScores.at(index), 5e-3);
  }
}

void checkGeometry(const HogGeometry& geometry, int channels, bool expectKernel = true) {
  checkScans(geometry, picture(geometry.window + cv::Size(113, 29), channels), expectKernel);
}

/// A pass that takes roots as a GPU does, from an inverse root that is far rougher than any GPU's.
std::optional<std::string> roughRoots(const std::string& path) {
  if (path != "roots.glsl") return engine::embeddedShader(path);
  return "#define inversesqrt(x) (1.00003 / sqrt(x))\n#include \"hog/voting.glsl\"\n"
         "vec4 pass(ivec2 p) { return vec4(intensity(uint(p.x))); }";
}

}  // namespace

TEST_CASE("the paper's features") {
  checkGeometry({.window = {32, 40}, .bins = 8, .norm = HogNorm::L2, .epsilon = 32, .gamma = false, .colour = false},
                3);
}

TEST_CASE("the paper's features in blocks three cells wide") {
  checkGeometry(
      {.window = {16, 12}, .cell = {4, 4}, .block = {12, 8}, .stride = {4, 4}, .bins = 3, .norm = HogNorm::L2}, 1);
}

TEST_CASE("OpenCV's features, grey") { checkGeometry({.window = {32, 40}}, 1); }
TEST_CASE("OpenCV's features, colour") { checkGeometry({.window = {32, 40}}, 3); }
TEST_CASE("per-cell features, grey") { checkGeometry(perCell({24, 32}, {8, 8}, 18), 1); }
TEST_CASE("per-cell features, colour") { checkGeometry(perCell({24, 32}, {8, 8}, 18), 3); }
TEST_CASE("per-cell features of uneven cells") { checkGeometry(perCell({18, 16}, {6, 4}, 8), 3); }

TEST_CASE("of channels whose gradients are equally strong, blue counts before green and green before red") {
  // Two levels with whole roots. It is so small that the pyramid has no second level, which would blend them.
  cv::Mat image(46, 41, CV_8UC3);
  cv::RNG(1).fill(image, cv::RNG::UNIFORM, 0, 2);
  checkScans({.window = {32, 40}}, image * (196 - 36) + cv::Scalar::all(36));
}

TEST_CASE("the step that refines a GPU's roots leaves them within a float's rounding") {
  const engine::Device::Scope scope(deviceOf(context()));
  engine::Workspace workspace(context(), {.files = roughRoots});
  engine::Defines defines;
  defines.flag("SOFTWARE", false);
  for (const char* name :
       {"GAMMA", "NORM_L2", "SIGNED_BINS", "BINS", "PATTERNS", "CELL_X", "CELL_Y", "SUPPORT_X", "SUPPORT_Y"})
    defines.set(name, 1);
  engine::Texture& roots = workspace.texture("roots", {Format::R32F, {256, 1}});
  engine::Pass(workspace, "roots", "roots.glsl", defines).run(roots, {});
  cv::Mat_<double> expected(1, 256);
  for (int level = 0; level < 256; ++level) expected(level) = std::sqrt(level);
  checkClose(context().read(roots.view()), expected, 16 * FLT_EPSILON);
}

TEST_CASE("an odd stride that does not divide the block, signed bins, a narrow Gaussian and no gamma") {
  checkGeometry({.window = {22, 16},
                 .cell = {4, 5},
                 .block = {12, 10},
                 .stride = {5, 3},
                 .bins = 5,
                 .signedBins = true,
                 .clip = 0.3F,
                 .sigma = 2,
                 .gamma = false},
                1);
}

TEST_CASE("blocks too large for the kernel") {
  checkGeometry({.window = {18, 20}, .cell = {4, 4}, .block = {16, 16}, .stride = {2, 2}, .bins = 4}, 1, false);
}

TEST_CASE("a window of thirteen rows and an odd number of features") {
  checkGeometry(
      {.window = {20, 52}, .cell = {4, 4}, .block = {4, 4}, .stride = {4, 4}, .bins = 11, .norm = HogNorm::L2}, 1);
}

TEST_CASE("a window whose weights take several chunks each way") {
  checkGeometry(
      {.window = {160, 76}, .cell = {4, 4}, .block = {8, 8}, .stride = {4, 4}, .bins = 3, .norm = HogNorm::L2}, 1);
}

TEST_CASE("the two executors give the same scores") {
  for (const HogGeometry& geometry : {HogGeometry{.window = {32, 40}}, perCell({24, 32}, {8, 8}, 18)}) {
    const HogModel model = randomModel(geometry);
    const cv::Mat image = picture({97, 83}, 3);
    const HogScan fragment(kSchedules[0], model, image, {model, {}}, false, -1e9);
    const HogScan compute(kSchedules[1], model, image, {model, {}}, false, -1e9);
    CHECK(fragment.listed == compute.listed);
  }
}

TEST_CASE("the list holds the peaks at or above the threshold, and one of each plateau") {
  const HogModel model = smallModel();
  cv::Mat image = picture({171, 133}, 1);
  image(cv::Rect(0, 0, 90, 80)) = 100;
  for (const Schedule& schedule : kSchedules) {
    const HogScan all(schedule, model, image, {model, {}}, false, -1e9);
    const float threshold = model.bias;  // The very score of a flat window.
    std::map<std::uint32_t, float> expected;
    for (const auto& [window, score] : all.listed) {
      const auto [level, at] = all.plan->locate(window);
      if (score >= threshold && reference::isPeak(all.levelScores(level), at)) expected[window] = score;
    }
    const HogScan peaks(schedule, model, image, {model, {}}, true, threshold);
    CHECK(expected.size() > 10);
    CHECK(expected.contains(0));
    CHECK(peaks.listed == expected);
    CHECK(cv::sum(readChannels(peaks.workspace, "peaks", CV_32F, 1))[0] == expected.size());
  }
}

TEST_CASE("cutting the pyramid into tiles and atlas pages changes nothing") {
  for (const HogModel& model : {smallModel(), randomModel(perCell({24, 32}, {8, 8}, 18))}) {
    const cv::Mat image = picture({333, 291}, 1);
    ScanRange small(model, {});
    small.pageSide = 256;
    for (const Schedule& schedule : {kSchedules[0], kSchedules[2]}) {
      for (const bool peaks : {false, true}) {
        HogScan whole(schedule, model, image, {model, {}}, peaks, -1e9);
        HogScan tiled(schedule, model, image, small, peaks, -1e9);
        REQUIRE(whole.plan->pages().size() == 1);
        REQUIRE(tiled.plan->pages().size() > 3);
        CHECK(whole.listed == tiled.listed);
      }
    }
  }
}

TEST_CASE("a window's feature vector gives its score") {
  const HogModel model = randomModel(perCell({24, 32}, {8, 8}, 18));
  ScanRange range(model, {});
  range.pageSide = 256;
  HogScan scan(kSchedules[0], model, picture({260, 190}, 1), range, false, -1e9);
  REQUIRE(scan.plan->pages().size() > 1);
  std::vector<std::uint32_t> windows;
  for (int window = scan.plan->windowCount() - 1; window >= 0; window -= 37) windows.push_back(window);
  const cv::Mat_<float> vectors = scan.scanner.describe(windows);
  for (int row = 0; row < vectors.rows; ++row) {
    const double score = vectors.row(row).dot(cv::Mat(model.weights).reshape(1, 1)) + model.bias;
    CHECK(score == doctest::Approx(scan.listed.at(windows[row])).epsilon(1e-5));
  }
}
