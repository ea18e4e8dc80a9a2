#include <fragsight/codebook.hpp>

#include "check.hpp"

using namespace fragsight;

namespace {

void checkTypes() {
  const KMeansOptions usual;
  CHECK(usual.search.cuda == Cuda::Auto && as<std::size_t>(usual.search.deviceBytes) == 0 && usual.iterations == 50);
  CHECK(usual.tolerance == 1e-4 && as<std::uint32_t>(usual.seed) == 1 && usual.checkpoint);
  const KMeansOptions named{
      .search = {.cuda = Cuda::Off, .deviceBytes = 1}, .iterations = 2, .tolerance = 3, .seed = 4, .checkpoint = [] {}};
  for (const auto& o : {named, KMeansOptions{CodebookOptions{Cuda::Off, 1}, 2, 3, 4, [] {}}})
    CHECK(o.search.cuda == Cuda::Off && o.search.deviceBytes == 1 && o.iterations == 2 && o.tolerance == 3 &&
          o.seed == 4);
  for (const auto& found : {Assignments{{1}, {2}}, Assignments{.words = {1}, .squaredDistances = {2}}})
    CHECK(found.words.at(0) == 1 && found.squaredDistances.at(0) == 2);
  for (const auto& found : {Clustering{{}, {1}, {2}}, Clustering{.centres = {}, .labels = {1}, .objectives = {2}}})
    CHECK(found.centres.empty() && found.labels.at(0) == 1 && found.objectives.at(0) == 2);
}

void checkKMeans(const Context& context, const cv::Mat& points) {
  const auto [centres, labels, objectives] = kMeans(context, points, 2);
  CHECK(as<std::vector<int>>(labels).size() == 4 && labels[0] == labels[1] && labels[1] != labels[2]);
  CHECK(as<cv::Mat>(centres).size() == cv::Size(2, 2) && near(centres.at<float>(labels[2], 0), 10, 1e-3));
  CHECK(near(as<std::vector<double>>(objectives).back(), 4, 1e-2));
  struct Stop {};
  bool stopped = false;
  try {
    kMeans(context, points, 2, {.checkpoint = [] { throw Stop(); }});
  } catch (const Stop&) {
    stopped = true;
  }
  CHECK(stopped);
  CHECK_THROWS(Argument, kMeans(context, points, 5));
}

}  // namespace

void checkCodebook() {
  checkTypes();
  const Context context = Context::adopt();
  const cv::Mat points = cv::Mat_<float>({4, 2}, {0, 0, 0, 2, 10, 0, 10, 2});
  const cv::Mat two = cv::Mat_<float>({2, 2}, {10, 0, 0, 0});
  Codebook usual = {context, two};
  const auto [words, squaredDistances] = usual.nearest(points);
  CHECK(words == std::vector{1, 1, 0, 0} && near(as<std::vector<float>>(squaredDistances).at(1), 4, 1e-3));

  Codebook portable = moved(Codebook(context, two, {.cuda = Cuda::Off, .deviceBytes = 1 << 20}));
  CHECK(!std::as_const(portable).usesCuda() && portable.nearest(points).words == words);
  CHECK_THROWS(Device, portable.nearestOnDevice(nullptr, 0, nullptr, nullptr));
  checkKMeans(context, points);
}
