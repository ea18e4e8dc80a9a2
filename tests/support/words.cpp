#include "tests/support/words.hpp"

#include <algorithm>
#include <set>

namespace fragsight::test {
namespace {

/// Ties are allowed, and with CUDA a word that is 0.1% further.
void checkNearest(const cv::Mat& vectors, const cv::Mat& words, Cuda cuda) {
  const Assignments found = Codebook(context(), words, {cuda}).nearest(vectors);
  REQUIRE(std::ssize(found.words) == vectors.rows);
  const double allowed = cuda == Cuda::On ? 1.001 : 1.00001;
  for (int i = 0; i < vectors.rows; ++i) {
    INFO("vector ", i, " of length ", vectors.cols, ", among ", words.rows, " words");
    std::vector<double> distances(words.rows);
    for (int word = 0; word < words.rows; ++word) {
      const auto* own = vectors.ptr<float>(i);
      const auto* other = words.ptr<float>(word);
      double sum = 0;
      for (int at = 0; at < words.cols; ++at) sum += (double{own[at]} - other[at]) * (double{own[at]} - other[at]);
      distances[word] = std::sqrt(sum);
    }
    const double chosen = distances.at(found.words[i]);
    REQUIRE(chosen <= allowed * std::ranges::min(distances));
    REQUIRE(std::abs(std::sqrt(found.squaredDistances[i]) - chosen) <= 1e-5 * chosen);
  }
}

double objectiveOf(const cv::Mat& points, const Clustering& clustering) {
  double sum = 0;
  for (int i = 0; i < points.rows; ++i)
    sum += cv::norm(points.row(i), clustering.centres.row(clustering.labels.at(i)), cv::NORM_L2SQR);
  return sum;
}

}  // namespace

cv::Mat blobs(int points, int length, int centres, double spread, int seed) {
  cv::Mat places(centres, length, CV_32F);
  cv::RNG(99).fill(places, cv::RNG::NORMAL, 0, 1);
  cv::Mat all(points, length, CV_32F);
  cv::RNG random(seed);
  random.fill(all, cv::RNG::NORMAL, 0, spread);
  for (int i = 0; i < points; ++i) all.row(i) += places.row(random.uniform(0, centres));
  return all;
}

void checkNearestAgainstReference(Cuda cuda) {
  for (const int length : {1, 3, 32, 33, 65, 100, 128, 200, 512, 513}) {
    for (const int words : {1, 7, 17, 150}) checkNearest(blobs(263, length, 5, 1), blobs(words, length, 5, 1, 2), cuda);
  }
  checkNearest(blobs(300, 20, 5, 1), blobs(9001, 20, 5, 1, 2), cuda);
  checkNearest(blobs(200, 128, 5, 1), blobs(1700, 128, 5, 1, 2), cuda);
  checkNearest(blobs(1, 20, 5, 1), blobs(4096, 20, 5, 1, 2), cuda);
  checkNearest(blobs(50, 40, 5, 1).colRange(3, 23), blobs(30, 40, 5, 1, 2).colRange(10, 30), cuda);
}

void checkNearestWhereRoundingHurts(Cuda cuda) {
  for (const double spread : {1e-1, 1e-2, 1e-3, 1e-5}) {
    CAPTURE(spread);
    for (const int length : {2, 64, 99})
      checkNearest(blobs(600, length, 3, spread), blobs(200, length, 3, spread, 2), cuda);
  }
  for (const int length : {48, 128}) {
    const cv::Mat vectors = blobs(200, length, 4, 1);
    const cv::Mat words = blobs(90, length, 4, 1, 2);
    for (const double scale : {1e-12, 1e12}) checkNearest(vectors * scale, words * scale, cuda);
    checkNearest(vectors + 1e5, words + 1e5, cuda);
    checkNearest(vectors * 1e6, words, cuda);
    checkNearest(words, cv::repeat(words, 2, 1), cuda);
    checkNearest(vectors, cv::repeat(words.row(0), 20, 1), cuda);
    cv::Mat withOutlier = words.clone();
    withOutlier.row(5) *= 1e9;
    checkNearest(vectors, withOutlier, cuda);
  }
}

void checkBadVectorsAreNamed(Cuda cuda) {
  const cv::Mat good = blobs(100, 72, 2, 1);
  Codebook codebook(context(), good.rowRange(0, 9), {cuda, 2000});
  for (const float bad : {NAN, INFINITY, -3e30F}) {
    cv::Mat vectors = good.clone();
    vectors.at<float>(71, 5) = vectors.at<float>(90, 0) = bad;
    checkError([&] { codebook.nearest(vectors); }, ErrorKind::Argument, {"vector 71", "NaN"});
    checkError([&] { Codebook(context(), vectors, {cuda}); }, ErrorKind::Argument, {"word 71"});
    checkError([&] { kMeans(context(), vectors.rowRange(0, 80), 1, {{cuda}}); }, ErrorKind::Argument, {"vector 71"});
  }
  checkError([&] { Codebook(context(), cv::Mat_<float>(2, 128, 5e18F), {cuda}); }, ErrorKind::Argument, {"word 0"});
  checkError([&] { codebook.nearest(good.colRange(0, 8)); }, ErrorKind::Argument, {"8", "72"});
  checkError([&] { codebook.nearest(cv::Mat_<double>(good)); }, ErrorKind::Argument, {"CV_64FC1"});
  checkError([&] { kMeans(context(), good, 101, {{cuda}}); }, ErrorKind::Argument, {"100 points", "101 clusters"});
  checkError([&] { kMeans(context(), {}, 1, {{cuda}}); }, ErrorKind::Argument, {"0 points"});
  CHECK(codebook.nearest({}).words.empty());
  CHECK(codebook.nearest(good).words.at(8) == 8);
}

void checkKMeansMatchesOpenCv(Cuda cuda) {
  cv::Mat patches;
  cv::Mat_<float> levels = channelOf(footballer(), 1);
  for (int y = 0; y + 6 <= levels.rows; y += 6) {
    for (int x = 0; x + 6 <= levels.cols; x += 6)
      patches.push_back(cv::Mat(levels(cv::Rect(x, y, 6, 6)).clone()).reshape(1, 1));
  }
  for (const auto& [points, clusters] : {std::pair(patches, 64),
                                         {blobs(3000, 32, 30, 0.1), 30},
                                         {blobs(3000, 3, 1, 1), 40},
                                         {blobs(2000, 128, 10, 1), 25}}) {
    CAPTURE(clusters);
    const Clustering found = kMeans(context(), points, clusters, {{cuda}});
    CHECK(std::ranges::is_sorted(found.objectives, std::greater()));
    CHECK(found.objectives.back() == doctest::Approx(objectiveOf(points, found)).epsilon(1e-5));
    // Over several seeds, as one run of either varies by about a percent.
    double ours = 0;
    double theirs = 0;
    for (std::uint32_t seed = 1; seed <= 6; ++seed) {
      ours += kMeans(context(), points, clusters, {.search = {cuda}, .seed = seed}).objectives.back();
      cv::theRNG() = cv::RNG(seed);
      cv::Mat labels;
      theirs += cv::kmeans(points, clusters, labels, {cv::TermCriteria::COUNT, 50, 0}, 1, cv::KMEANS_PP_CENTERS);
    }
    CHECK(ours / theirs < 1.02);
    // Again, and this time in parts.
    CHECK(kMeans(context(), points, clusters, {{cuda, points.total()}}).labels == found.labels);
    CHECK(kMeans(context(), points, clusters, {.search = {cuda}, .seed = 2}).labels != found.labels);
  }
}

void checkKMeansOnDuplicates(Cuda cuda) {
  for (const auto& [distinct, clusters] : {std::pair(1, 1), {1, 5}, {4, 4}, {4, 9}, {4, 40}}) {
    const cv::Mat points = cv::repeat(blobs(distinct, 7, 2, 1), 40 / distinct, 1);
    const Clustering found = kMeans(context(), points, clusters, {{cuda}});
    CHECK(std::ssize(std::set(found.labels.begin(), found.labels.end())) == clusters);
    CHECK(objectiveOf(points, found) == 0);
  }
}

}  // namespace fragsight::test
