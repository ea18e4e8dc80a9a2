#include "apps/bench/repeatability.hpp"

#include <fstream>

#include "engine/fail.hpp"
#include "passes/tracker/booster.hpp"
#include "passes/tracker/grey_frame.hpp"
#include "passes/tracker/integral.hpp"
#include "passes/tracker/keypoints.hpp"
#include "passes/tracker/pose.hpp"
#include "toolkit/media/codecs.hpp"

namespace fragsight::bench {
namespace {

Pose readHomography(const std::filesystem::path& path) {
  std::ifstream file(path);
  Pose homography;
  for (double& value : homography.val) file >> value;
  if (!file) fail(ErrorKind::File, "{} does not hold nine numbers", path.string());
  return homography;
}

/// The strongest places that the other image holds too. SIFT lists a place once for each orientation.
std::vector<Sample> sharedPlaces(const std::vector<cv::KeyPoint>& keypoints, const Pose& toOther, cv::Size other) {
  constexpr std::size_t kCompared = 1000;
  std::vector<Sample> places;
  for (const cv::KeyPoint& keypoint : keypoints) {
    const bool repeats = !places.empty() && placeOf(places.back()) == keypoint.pt;
    if (!repeats && places.size() < kCompared &&
        cv::Rect2f({}, cv::Size2f(other)).contains(carry(toOther, keypoint.pt)))
      places.push_back(sampleOf(keypoint));
  }
  return places;
}

/// Each of the second is paired at most once.
double shareRepeated(const std::vector<Sample>& first, std::vector<Sample> second, const Pose& homography) {
  constexpr double kMaxDistance = 2.5;
  constexpr double kMaxRatio = 1.3;
  const auto fewer = static_cast<double>(std::min(first.size(), second.size()));
  int repeated = 0;
  for (const Sample& keypoint : first) {
    const Sample expected = carry(homography, keypoint);
    const auto partner = std::ranges::find_if(second, [&](const Sample& found) {
      return cv::norm(placeOf(found) - placeOf(expected)) < kMaxDistance &&
             std::max(found.scale / expected.scale, expected.scale / found.scale) < kMaxRatio;
    });
    if (partner == second.end()) continue;
    second.erase(partner);
    ++repeated;
  }
  return repeated / std::max(fewer, 1.0);
}

}  // namespace

void measureRepeatability(const BenchSettings& settings, const std::filesystem::path& folder) {
  const Context context = Context::headless(settings.device);
  const engine::Device::Scope scope(deviceOf(context));
  engine::Workspace workspace(context, {});
  GreyFrame frame(workspace);
  IntegralImage integral(workspace);
  const std::array finders{makeHessianFinder(workspace), makeSourceFinder(siftKeypoints)};

  fmt::print("\nRepeatability in {}, from image 1 to 2 ... 6\n", folder.string());
  for (const auto& finder : finders) {
    const auto findKeypoints = [&](int number) {
      frame.load(media::readImage(folder / fmt::format("img{}.png", number)));
      return std::pair(finder->find(frame.pixels(), integral.run(frame.texture())), frame.pixels().size());
    };
    const auto [first, firstSize] = findKeypoints(1);
    fmt::print("  {:<10}", finder == finders[0] ? "Hessian" : "SIFT");
    for (int number = 2; number <= 6; ++number) {
      const Pose homography = readHomography(folder / fmt::format("H1to{}p", number));
      const auto [other, otherSize] = findKeypoints(number);
      fmt::print("{:>6.0f}%", 100 * shareRepeated(sharedPlaces(first, homography, otherSize),
                                                  sharedPlaces(other, homography.inv(), firstSize), homography));
    }
    fmt::print("\n");
  }
}

}  // namespace fragsight::bench
