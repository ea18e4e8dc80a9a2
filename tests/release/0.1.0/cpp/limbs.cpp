#include <fragsight/limb_finder.hpp>

#include "check.hpp"

using namespace fragsight;

namespace {

void checkTypes() {
  const LimbOptions usual;
  CHECK(usual.executor == Executor::Auto && usual.sizes.empty() && usual.angles == 12 && usual.threshold == 0.05F);
  CHECK(usual.separation == 0.5F && usual.maxLimbs == 100 && usual.framesInFlight == 3 && !usual.timePasses);
  const LimbOptions named{.executor = Executor::Compute,
                          .sizes = {{.length = 1, .width = 2}},
                          .angles = 3,
                          .threshold = 4,
                          .separation = 5,
                          .maxLimbs = std::nullopt,
                          .framesInFlight = 6,
                          .timePasses = true};
  for (const auto& o : {named, LimbOptions{Executor::Compute, {{1, 2}}, 3, 4, 5, std::nullopt, 6, true}}) {
    const auto [length, width] = o.sizes.at(0);
    CHECK(o.executor == Executor::Compute && as<float>(length) == 1 && as<float>(width) == 2 && o.angles == 3);
    CHECK(o.threshold == 4 && o.separation == 5 && !o.maxLimbs && o.framesInFlight == 6 && o.timePasses);
  }
  CHECK(Limb{{1, 2}, {3, 4}, 5, 6, 7, true} ==
        Limb{.from = {1, 2}, .to = {3, 4}, .width = 5, .angle = 6, .score = 7, .dark = true});
  CHECK(Limb() == Limb{{}, {}, 0, 0, 0, false} && Limb() != Limb{{}, {}, 1});
}

bool showsTheBar(const std::vector<Limb>& found) {
  const auto& [from, to, width, angle, score, dark] = found.at(0);
  return near(as<cv::Point2f>(from), {24, 17}, 2.5) && near(to, {24, 47}, 2.5) && as<float>(width) == 8 &&
         as<float>(angle) == 90 && near(as<float>(score), 0.7, 0.15) && !as<bool>(dark);
}

}  // namespace

void checkLimbs() {
  checkTypes();
  const Context context = Context::adopt();
  const cv::Mat image = picture("bar");
  LimbFinder finder = moved(LimbFinder(context, {.sizes = {{30, 8}}, .angles = 4, .timePasses = true}));
  CHECK(std::as_const(finder).executor() != Executor::Auto);
  CHECK(showsTheBar(as<std::vector<Limb>>(finder.find(image))));
  checkInspection(context, finder);
  CHECK(finder.find(255 - image).at(0).dark);
  CHECK(showsTheBar(finder.find(context.wrap(upload(image)))));
  CHECK(showsTheBar(finder.find({upload(withChannels(image, 4)), image.size()})));
  const auto all = as<std::vector<std::vector<Limb>>>(finder.findAll(std::vector{image, image}));
  CHECK(all.size() == 2 && std::ranges::all_of(all, showsTheBar));
  const auto [first, second] = twoInFlight(finder, image);
  CHECK(showsTheBar(first) && showsTheBar(second));
  finder.setThreshold(1);
  CHECK(finder.find(image).empty());
  CHECK(!LimbFinder(context).find(image).empty());
  CHECK_THROWS(Argument, LimbFinder(context, {.angles = 0}));
}
