#include "engine/device.hpp"
#include "passes/correlation/position_filters.hpp"
#include "passes/correlation/size_filters.hpp"
#include "tests/reference/correlation.hpp"
#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

struct FilterRig {
  explicit FilterRig(Executor executor) : workspace(context(), {.executor = executor}) {}

  /// The picture is grey, so that no two channels tie for the steepest gradient, but for a tint that changes slowly.
  TextureView show(double zoomX = 1, double zoomY = 1, cv::Point2d shift = {}) {
    cv::Mat grey;
    cv::cvtColor(footballer(), grey, cv::COLOR_BGR2GRAY);
    cv::merge(std::vector<cv::Mat>{grey, grey * 0.5 + 60, 200 - grey * 0.25, grey}, image);
    const cv::Matx23d motion(zoomX, 0, (250 * (1 - zoomX)) + shift.x, 0, zoomY, (150 * (1 - zoomY)) + shift.y);
    cv::warpAffine(image.clone(), image, motion, image.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    frame.assign(Format::RGBA8, image);
    return frame.view();
  }

  /// One view's band of a texture.
  [[nodiscard]] cv::Mat band(const char* name, int rows, int view = 0) const {
    return context().read(workspace.texture(name).view()).rowRange(view * rows, (view + 1) * rows).clone();
  }
  [[nodiscard]] cv::Mat window(int view = 0) const { return band("window_pixels", 160, view); }

  engine::Device::Scope scope{deviceOf(context())};
  engine::Workspace workspace;
  engine::Texture frame{deviceOf(context())};
  cv::Mat image;
};

const correlation::Placement kPlayer{{250, 150}, {60, 0, 0, 90}};
const correlation::Placement kCrowd{{400, 70}, {40, -10, 12, 35}};

cv::Mat withoutAlpha(const cv::Mat& pixels) {
  cv::Mat colours;
  cv::cvtColor(pixels, colours, cv::COLOR_RGBA2RGB);
  return colours;
}

/// With no shift in the middle.
cv::Mat rolled(const cv::Mat& response) { return cv::repeat(response, 2, 2)(cv::Rect(20, 20, 40, 40)); }

void checkScores(const FilterRig& rig, int view, const dcf::Filter& filter, const dcf::Colours& colours, bool wide) {
  CAPTURE(wide);
  const cv::Mat scores = rig.band("scores", 40, view);
  const cv::Mat response = rolled(filter.respond(dcf::featuresOf(rig.window(view))));
  const cv::Mat contrast = colours.contrast(rig.window(view), wide ? 4 : 8, wide ? 8 : 18);
  checkClose(channelOf(scores, 1), response, 2e-4);
  // A likelihood is stored in 8 bits, and the histograms' totals are integrals.
  checkClose(channelOf(scores, 2), contrast, 0.01);
  checkClose(channelOf(scores, 0), 0.7 * response + 0.3 * contrast, 0.004);
}

}  // namespace

TEST_CASE("a view is the frame's window along the object's sides, averaged where it is reduced") {
  for (const Executor executor : kExecutors) {
    CAPTURE(executor);
    FilterRig rig(executor);
    correlation::PositionFilters filters(rig.workspace);
    const TextureView frame = rig.show();
    filters.begin(frame, {kPlayer});
    const correlation::Placement large{{261.5F, 100.5F}, {72, 0, 0, 144}};
    filters.search(frame, std::array{correlation::View{kCrowd}, correlation::View{large, 0, true}});

    const cv::Matx22d pixel = kCrowd.axes * (1 / 48.F);
    const cv::Vec2d corner = cv::Vec2d(400, 70) - pixel * cv::Vec2d(79.5, 79.5);
    cv::Mat expected;
    cv::warpAffine(rig.image, expected,
                   cv::Matx23d(pixel(0, 0), pixel(0, 1), corner[0], pixel(1, 0), pixel(1, 1), corner[1]), {160, 160},
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
    checkSignalToNoise(withoutAlpha(rig.window(0)), withoutAlpha(expected), 44);

    cv::Mat padded;
    cv::copyMakeBorder(rig.image, padded, 500, 500, 0, 0, cv::BORDER_REPLICATE);
    cv::resize(padded(cv::Rect(22, 121, 480, 960)), expected, {160, 160}, 0, 0, cv::INTER_AREA);
    checkSignalToNoise(withoutAlpha(rig.window(1)), withoutAlpha(expected), 40);
  }
}

TEST_CASE("features, filters and colour models are the reference's, at first and after learning") {
  for (const Executor executor : kExecutors) {
    CAPTURE(executor);
    FilterRig rig(executor);
    correlation::PositionFilters filters(rig.workspace);
    filters.begin(rig.show(), {kCrowd, 0});
    filters.begin(rig.show(), {kPlayer, 1});
    const dcf::Planes features = dcf::featuresOf(rig.window());
    const cv::Mat planes = rig.band("window_features", 40);
    for (int c = 0; c < 16; ++c)
      checkClose(channelOf(planes.colRange(c / 4 * 40, (c / 4 * 40) + 40), c % 4), features[c], 1e-3);

    std::array reference{dcf::Filter(12), dcf::Filter(6)};
    dcf::Colours colours;
    const auto learn = [&](int firstView, double rate) {
      for (int level = 0; level < 2; ++level)
        reference[level].learn(dcf::featuresOf(rig.window(firstView + level)), rate);
    };
    for (int step = 0; step < 4; ++step) learn(0, 1);
    colours.learn(rig.window(), 1);
    const correlation::Placement beside = kPlayer.at({290, 170});
    for (int round = 0; round < 3; ++round) {
      filters.learn(rig.show(1.1, 0.9),
                    std::array{correlation::View{kCrowd, 0}, correlation::View{beside, 1, false, 0.8F},
                               correlation::View{beside, 1, true, 0.8F}});
      learn(1, 0.8);
      colours.learn(rig.window(1), 0.04 * 0.8);
    }
    filters.learn(rig.show(), std::array{correlation::View{kCrowd, 0}});
    filters.search(rig.show(), std::array{correlation::View{kPlayer, 1}, correlation::View{kPlayer, 1, true}});
    for (int level = 0; level < 2; ++level) checkScores(rig, level, reference[level], colours, level == 1);
  }
}

TEST_CASE("the histograms of a picture in full colour are the reference's") {
  for (const Executor executor : kExecutors) {
    CAPTURE(executor);
    FilterRig rig(executor);
    cv::cvtColor(footballer(), rig.image, cv::COLOR_BGR2RGBA);
    rig.frame.assign(Format::RGBA8, rig.image);
    correlation::PositionFilters filters(rig.workspace);
    dcf::Colours colours;
    filters.begin(rig.frame.view(), {kPlayer});
    colours.learn(rig.window(), 1);
    filters.learn(rig.frame.view(), std::array{correlation::View{kCrowd, 0, false, 10}});
    colours.learn(rig.window(), 0.4);
    cv::Mat_<cv::Vec2d> expected(16, 256);
    expected.forEach([&](cv::Vec2d& shares, const int* at) {
      shares = colours.sharesOf(cv::Vec4i(at[1] % 16, at[1] / 16, at[0], 0) * 16);
    });
    checkSignalToNoise(rig.band("histograms", 16), expected, 34);
  }
}

TEST_CASE("the best peak is at the object, to a quarter of a cell, as far as a view reaches") {
  for (const Executor executor : kExecutors) {
    FilterRig rig(executor);
    correlation::PositionFilters filters(rig.workspace);
    filters.begin(rig.show(), {kPlayer});
    for (const auto& [shift, wide] :
         {std::pair(cv::Point2f(1.7F, -2.5F), false), {{-68, 33}, false}, {{12, 101}, false}, {{133, -47}, true}}) {
      CAPTURE(shift);
      const auto peaks = filters.search(rig.show(1, 1, shift), std::array{correlation::View{kPlayer, 0, wide}}).at(0);
      const correlation::Peak best = std::ranges::max(peaks, {}, &correlation::Peak::score);
      const cv::Point2f cells = kPlayer.axes.inv() * (best.place - kPlayer.centre - shift) * (wide ? 6 : 12);
      CHECK(cv::norm(cells) < 0.25);
      // A slope that runs into the next block is no peak.
      const auto isBeside = [&](const correlation::Peak& peak) { return cv::norm(peak.place - best.place) < 9; };
      CHECK(std::ranges::count_if(peaks, isBeside) == 1);
    }
  }
}

TEST_CASE("the size filters are the reference's, and measure a change of width and of height") {
  for (const Executor executor : kExecutors) {
    CAPTURE(executor);
    FilterRig rig(executor);
    correlation::SizeFilters filters(rig.workspace);
    filters.begin(rig.show(), {kCrowd, 0});
    filters.begin(rig.show(), {kPlayer, 1});
    std::array<dcf::SizeFilter, 2> reference;
    for (int axis = 0; axis < 2; ++axis) reference[axis].learn(rig.band("size_pixels", 32, axis), 0, 1);
    std::array views{correlation::View{kPlayer, 1}};
    const auto measure = [&](double zoomX, double zoomY) {
      const cv::Vec2f steps = filters.measure(rig.show(zoomX, zoomY), views).at(0);
      for (int axis = 0; axis < 2; ++axis)
        CHECK(std::abs(steps[axis] - reference[axis].find(rig.band("size_pixels", 32, axis))) < 0.05);
      return steps;
    };
    const double step = std::log(1.04);
    CHECK(std::abs(measure(1.1, 1)[0] - (std::log(1.1) / step)) < 0.4);
    CHECK(std::abs(measure(1, 0.94)[1] - (std::log(0.94) / step)) < 0.4);
    // A wrong label, taught firmly, moves the answer.
    views[0].sizeSteps = {-1.5F, 1};
    views[0].rate = 30;
    filters.learn(views);
    for (int axis = 0; axis < 2; ++axis)
      reference[axis].learn(rig.band("size_pixels", 32, axis), views[0].sizeSteps[axis], 0.75);
    CHECK(measure(1, 0.94)[1] > 0.5);
  }
}
