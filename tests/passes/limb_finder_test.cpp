#include <fragsight/limb_finder.hpp>

#include <opencv2/imgproc.hpp>

#include "engine/device.hpp"
#include "engine/texture.hpp"
#include "passes/limbs/spec.hpp"
#include "tests/support/bars.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

const cv::Size kScene(64, 64);

cv::Point2d centreOf(const Limb& limb) { return (limb.from + limb.to) / 2; }

/// In one channel, which takes a third of the time.
cv::Mat withGreyBar(cv::Size size, int ground, const DrawnBar& bar, int level) {
  return channelOf(withBar(size, ground, bar, level), 0);
}

void checkFound(const std::vector<Limb>& limbs, const DrawnBar& bar, double angleStep = 15) {
  INFO("a bar at ", bar.centre.x, ", ", bar.centre.y, " and ", bar.degrees, " degrees");
  REQUIRE(!limbs.empty());
  const Limb& best = limbs.front();
  CHECK(cv::norm(centreOf(best) - bar.centre) <= 1);
  CHECK(std::abs(std::remainder(best.angle - bar.degrees, 180)) <= angleStep / 2);
  CHECK(best.width == bar.size.width);
  const cv::Point2d axis = best.to - best.from;
  const double turn = best.angle * CV_PI / 180;
  CHECK(cv::norm(axis - cv::Point2d(std::cos(turn), std::sin(turn)) * bar.size.length) < 1e-3);
}

/// Another transform rounds differently, which may move a rank by one step and so change which pixel is a maximum.
void checkAlike(const std::vector<Limb>& actual, const std::vector<Limb>& expected) {
  REQUIRE(expected.size() >= 5);
  std::size_t matched = 0;
  for (const Limb& limb : expected) {
    matched += static_cast<std::size_t>(std::ranges::any_of(actual, [&](const Limb& other) {
      return cv::norm(other.from - limb.from) < 0.1 && other.angle == limb.angle && other.width == limb.width &&
             std::abs(other.score - limb.score) < 1.1 / 4080;
    }));
  }
  CHECK(matched >= std::max(actual.size(), expected.size()) * 99 / 100);
}

}  // namespace

TEST_CASE("bars of both polarities are found at every angle, on the steps and between them") {
  for (const Executor executor : kExecutors) {
    for (const LimbSize size : {LimbSize{22, 13}, {30, 6}}) {
      LimbFinder finder(context(), {.executor = executor, .sizes = {size}});
      cv::RNG random(1);
      for (int degrees = 0; degrees < 180; degrees += 5) {
        const DrawnBar bar{{random.uniform(30.0, 34.0), random.uniform(30.0, 34.0)}, size, 1.0 * degrees};
        for (const int level : {60, 200}) {
          const auto limbs = finder.find(withGreyBar(kScene, 260 - level, bar, level));
          checkFound(limbs, bar);
          CHECK(limbs.front().dark == (level == 60));
        }
      }
    }
  }
}

TEST_CASE("so are bars in one colour channel only, and bars that touch the border") {
  for (const Executor executor : kExecutors) {
    const LimbSize size{22, 13};
    LimbFinder finder(context(), {.executor = executor, .sizes = {size}});
    for (int channel = 0; channel < 3; ++channel) {
      cv::Scalar colour = cv::Scalar::all(120);
      colour[channel] += channel == 1 ? -40 : 40;
      const DrawnBar bar{{31, 33.4}, size, 30.0 + 45 * channel};
      const std::vector<Limb> limbs = finder.find(withBar(kScene, cv::Scalar::all(120), bar, colour));
      checkFound(limbs, bar);
      CHECK(limbs.front().dark == (channel == 1));
    }
    for (int degrees = 0; degrees < 180; degrees += 15) {
      const double cosine = std::abs(std::cos(degrees * CV_PI / 180));
      const double sine = std::sin(degrees * CV_PI / 180);
      const cv::Point2d half(11 * cosine + 6.5 * sine, 11 * sine + 6.5 * cosine);
      for (const cv::Point2d centre : {half, {64 - half.x, 30}, {35, 64 - half.y}}) {
        const DrawnBar bar{centre, size, 1.0 * degrees};
        checkFound(finder.find(withGreyBar(kScene, 190, bar, 40)), bar);
      }
    }
  }
}

TEST_CASE("a bar's score is its contrast whatever its size, and its own size wins") {
  const std::vector<LimbSize> sizes{{12, 4}, {22, 13}, {40, 8}, {70, 30}};
  for (const Executor executor : kExecutors) {
    LimbFinder finder(context(), {.executor = executor, .sizes = sizes, .angles = 7});
    for (const LimbSize size : sizes) {
      const DrawnBar bar{{60.5, 58.5}, size, 180.0 / 7};
      const std::vector<Limb> limbs = finder.find(withGreyBar({120, 120}, 50, bar, 152));
      checkFound(limbs, bar, 1e-3);
      CHECK(std::abs(limbs.front().score - 0.4) < (size.width > 4 ? 0.02 : 0.05));
    }
  }
}

TEST_CASE("a float texture's contrast counts up to 1") {
  const DrawnBar bar{{32, 32}, {22, 13}, 0};
  const engine::Device::Scope scope(deviceOf(context()));
  engine::Texture texture(deviceOf(context()));
  texture.assign(Format::R32F, cv::Mat_<float>(withGreyBar(kScene, 0, bar, 150)) / 100);
  CHECK(LimbFinder(context(), {.sizes = {bar.size}}).find(texture.view()).at(0).score == 1);
}

TEST_CASE("a flat image gives no limbs, a plateau gives one, and a cross gives both its bars") {
  for (const Executor executor : kExecutors) {
    LimbFinder all(context(), {executor, {{22, 13}}, 12, 0, 0, {}});
    for (const int level : {0, 77, 255}) CHECK(all.find(cv::Mat(kScene, CV_8UC3, cv::Scalar(level, 9, 200))).empty());
    CHECK(all.find(cv::Mat(1, 1, CV_8U, cv::Scalar(200))).empty());

    for (const int width : {12, 13}) {
      cv::Mat stripe(64, 200, CV_8U, cv::Scalar(30));
      stripe(cv::Rect(20, 25, 160, width)) = 230;
      for (const auto& [image, angle] : {std::pair(stripe, 0.0F), {stripe.t(), 90.0F}})
        CHECK(std::ranges::count(all.find(image), angle, &Limb::angle) == 1);
    }

    cv::Mat cross(kScene, CV_8U, cv::Scalar(30));
    cross(cv::Rect(17, 29, 31, 7)) = 230;
    cross(cv::Rect(29, 17, 7, 31)) = 230;
    const std::vector<Limb> limbs = LimbFinder(context(), {executor, {{31, 7}}}).find(cross);
    checkFound(limbs, {{32.5, 32.5}, {31, 7}, 0});
    checkFound({limbs.at(1)}, {{32.5, 32.5}, {31, 7}, 90});
  }
}

TEST_CASE("a horizon or a gradient makes no limbs where it meets the border") {
  cv::Mat horizon(120, 120, CV_8U, cv::Scalar(220));
  horizon.rowRange(60, 120) = 40;
  cv::Mat gradient(120, 120, CV_8U);
  for (int y = 0; y < gradient.rows; ++y) gradient.row(y) = 2 * y;
  LimbFinder finder(context());
  for (const cv::Mat& image : {horizon, gradient}) {
    CHECK(finder.find(image).empty());
    CHECK(finder.find(image.t()).empty());
  }
}

TEST_CASE("one border does not answer for the opposite one") {
  cv::Mat image(kScene, CV_8U, cv::Scalar(100));
  image(cv::Rect(0, 20, 6, 22)) = 250;
  for (const Executor executor : kExecutors) {
    const std::vector<Limb> limbs = LimbFinder(context(), {executor, {{22, 13}}, 12, 0.06F, 0}).find(image);
    CHECK(!limbs.empty());
    for (const Limb& limb : limbs) CHECK(centreOf(limb).x < 20);
  }
}

TEST_CASE("the threshold, the separation and the most limbs each keep what a plain greedy choice would") {
  const cv::Mat image = picture({150, 110}, 3);
  const LimbOptions everything{.threshold = 0, .separation = 0, .maxLimbs = {}};
  const std::vector<Limb> all = LimbFinder(context(), everything).find(image);
  REQUIRE(all.size() > 1500);
  CHECK(std::ranges::is_sorted(all, std::greater(), &Limb::score));

  const float threshold = all[1400].score;
  std::vector<Limb> expected;
  for (const Limb& limb : all) {
    const auto crowds = [&](const Limb& kept) {
      const double near = 0.41 * std::min(cv::norm(limb.to - limb.from), cv::norm(kept.to - kept.from));
      return (cv::norm(limb.from - kept.from) < near && cv::norm(limb.to - kept.to) < near) ||
             (cv::norm(limb.from - kept.to) < near && cv::norm(limb.to - kept.from) < near);
    };
    if (limb.score >= threshold && std::ranges::none_of(expected, crowds)) expected.push_back(limb);
  }
  LimbFinder finder(context(), {.threshold = 1, .separation = 0.41F, .maxLimbs = {}});
  CHECK(finder.find(image).empty());
  finder.setThreshold(threshold);
  CHECK(finder.find(image) == expected);
  expected.resize(30);
  CHECK(LimbFinder(context(), {.threshold = threshold, .separation = 0.41F, .maxLimbs = 30}).find(image) == expected);
}

TEST_CASE("the threshold keeps a limb that just reaches it") {
  const cv::Mat image = picture({150, 110}, 3);
  for (const Executor executor : kExecutors) {
    LimbFinder finder(context(), {.executor = executor, .threshold = 0, .separation = 0, .maxLimbs = {}});
    const std::vector<Limb> all = finder.find(image);
    const float threshold = all.at(1400).score;
    finder.setThreshold(threshold);
    CHECK(std::ssize(finder.find(image)) ==
          std::ranges::count_if(all, [&](const Limb& limb) { return limb.score >= threshold; }));
  }
}

TEST_CASE("tiles leave no seam, and images that share a transform give what each gives alone") {
  LimbOptions options{.sizes = {{22, 13}}, .angles = 4, .threshold = 0.02F, .separation = 0, .maxLimbs = {}};
  LimbFinder finder(context(), options);
  cv::Mat wide(40, 1500, CV_8UC3, cv::Scalar::all(90));
  picture({200, 36}, 3).copyTo(wide(cv::Rect(650, 2, 200, 36)));
  std::vector<Limb> expected = finder.find(wide.colRange(600, 900));
  for (Limb& limb : expected) limb.from.x += 600;

  const std::vector<cv::Mat> images{picture({70, 61}, 3), picture({93, 80}, 1), cv::Mat(9, 9, CV_8UC4, cv::Scalar()),
                                    picture({70, 61}, 3, 2)};
  for (const Executor executor : kExecutors) {
    options.executor = executor;
    LimbFinder together(context(), options);
    checkAlike(together.find(wide), expected);
    CHECK(together.texture("canvas").size.width < 900);
    const auto found = together.findAll(images);
    REQUIRE(found.size() == 4);
    for (const int i : {0, 1, 3}) checkAlike(found[i], finder.find(images[i]));
    CHECK(found[2].empty());
  }
}

TEST_CASE("the automatic sizes follow the image's") {
  const cv::Mat small = picture({210, 190}, 3);
  cv::Mat large;
  cv::resize(small, large, {}, 3, 3, cv::INTER_NEAREST);
  LimbFinder finder(context());
  const DrawnBar bar{{300, 280}, {84, 30}, 60};
  const Limb best = finder.find(withBar(large.size(), cv::Scalar::all(20), bar, cv::Scalar::all(220))).at(0);
  CHECK((cv::norm(centreOf(best) - bar.centre) < 1.5 && best.width == 30 && best.angle == 60));
  const DrawnBar upright{{140, 280}, {84, 30}, 90};
  CHECK(finder.find(withBar({280, 640}, cv::Scalar::all(20), upright, cv::Scalar::all(220))).at(0).width == 30);

  std::vector<Limb> expected = finder.find(small);
  for (Limb& limb : expected) limb = {limb.from * 3, limb.to * 3, limb.width * 3, limb.angle, limb.score, limb.dark};
  const std::vector<Limb> found = finder.find(large);
  REQUIRE(found.size() == 100);
  for (int i = 0; i < 5; ++i) CHECK(cv::norm(found[i].from - expected[i].from) < 0.5);
}

TEST_CASE("an image that is reduced on the host gives the very same canvas and limbs") {
  cv::Mat withAlpha;
  cv::cvtColor(picture({181, 530}, 3), withAlpha, cv::COLOR_BGR2BGRA);
  const cv::Mat white(960, 5120, CV_8U, cv::Scalar(255));
  picture({900, 700}, 1).copyTo(white(cv::Rect(0, 0, 900, 700)));
  for (const Executor executor : kExecutors) {
    LimbFinder finder(context(), {.executor = executor, .angles = 1});
    const auto pipeline = makePipeline(limbsSpec(), context(), LimbOptions{.executor = executor, .angles = 1});
    for (const cv::Mat& image : {picture({121, 303}, 3), withAlpha.rowRange(1, 530), white, picture({57, 41}, 3)}) {
      INFO(image.cols, "x", image.rows);
      const std::vector<Limb> expected = finder.find(image);
      const cv::Mat canvas = context().read(finder.texture("canvas"));
      const Frame prepared = pipeline->prepare(exclusiveFrame(image));
      CHECK((dataOf(prepared).image.total() < image.total()) == (image.cols > 57));
      pipeline->submit(prepared);
      checkClose(context().read(pipeline->texture("canvas")), canvas, 0);
      CHECK((!expected.empty() && pipeline->collect().items<Limb>() == expected));
    }
    checkError([&] { return pipeline->prepare(exclusiveFrame(cv::Mat(9, 9, CV_16U))); }, ErrorKind::Argument,
               {"8-bit"});
  }
}

TEST_CASE("sizes A, B, A, frames in flight and textures all give the same, and memory is given back") {
  const cv::Mat a = picture(kScene, 3);
  const cv::Mat b = picture({57, 41}, 1);
  cv::Mat flipped;
  cv::cvtColor(a, flipped, cv::COLOR_BGR2RGBA);
  cv::flip(flipped, flipped, 0);
  const engine::Device::Scope scope(deviceOf(context()));
  engine::Texture texture(deviceOf(context()));
  texture.assign(Format::RGBA8, flipped);
  TextureView view = texture.view();
  view.bottomUp = true;
  const std::size_t before = context().allocatedBytes();
  for (const Executor executor : kExecutors) {
    LimbFinder finder(context(), {.executor = executor, .sizes = {{22, 13}}});
    const std::vector<Limb> first = finder.find(a);
    const std::vector<Limb> second = finder.find(b);
    REQUIRE((!first.empty() && !second.empty()));
    finder.submit(a);
    finder.submit(b);
    finder.submit(view);
    checkError([&] { finder.submit(a); }, ErrorKind::Argument, {"in flight already"});
    checkError([&] { finder.find(a); }, ErrorKind::Argument, {"collect them"});
    CHECK(finder.collect() == first);
    CHECK(finder.collect() == second);
    CHECK(finder.collect() == first);
    checkError([&] { finder.collect(); }, ErrorKind::Argument, {"no frame"});
  }
  CHECK(context().allocatedBytes() == before);
}

TEST_CASE("bad images and options are refused by name") {
  const auto refused = [](const LimbOptions& options, const char* word) {
    checkError([&] { const LimbFinder finder(context(), options); }, ErrorKind::Argument, {word, "must be"});
  };
  refused({.sizes = {{3, 3}}}, "length");
  refused({.sizes = {{20, NAN}}}, "width");
  refused({.angles = 0}, "angles");
  refused({.sizes = std::vector<LimbSize>(12, {9, 3}), .angles = 360}, "sizes times angles");
  for (const float threshold : {NAN, -0.1F, 5.0F}) refused({.threshold = threshold}, "threshold");
  refused({.separation = -1}, "separation");
  refused({.maxLimbs = 0}, "most limbs");
  refused({.framesInFlight = 0}, "in flight");
  LimbFinder finder(context());
  checkError([&] { finder.find(cv::Mat()); }, ErrorKind::Argument, {"empty"});
  checkError([&] { finder.find(cv::Mat(9, 9, CV_32F)); }, ErrorKind::Argument, {"8-bit"});
  CHECK(finder.findAll({}).empty());
}
