#include "tests/support/words.hpp"
#include "passes/words/k_means.hpp"

using namespace fragsight;
using namespace fragsight::test;

TEST_CASE("the nearest word is the reference's, at any length and count") { checkNearestAgainstReference(Cuda::Off); }
TEST_CASE("so it is in tight clusters, and at any scale") { checkNearestWhereRoundingHurts(Cuda::Off); }
TEST_CASE("bad vectors are refused by their row") { checkBadVectorsAreNamed(Cuda::Off); }
TEST_CASE("k-means never rises, is within 2% of OpenCV's, and repeats") { checkKMeansMatchesOpenCv(Cuda::Off); }
TEST_CASE("duplicate points leave no cluster empty") { checkKMeansOnDuplicates(Cuda::Off); }

TEST_CASE("each of Lloyd's steps lowers the objective, until the centres are their points' means") {
  const cv::Mat points = blobs(600, 4, 3, 1);
  double last = HUGE_VAL;
  for (int iterations = 0; iterations < 8; ++iterations) {
    const Clustering found = kMeans(context(), points, 12, {.iterations = iterations, .tolerance = 0});
    REQUIRE(std::ssize(found.objectives) == iterations + 1);
    CHECK(found.objectives.back() < last);
    last = found.objectives.back();
  }
  const Clustering found = kMeans(*makeHostSearch(), points, 12, {.iterations = 500, .tolerance = 0});
  for (int cluster = 0; cluster < 12; ++cluster) {
    cv::Mat own;
    for (int i = 0; i < points.rows; ++i) {
      if (found.labels[i] == cluster) own.push_back(points.row(i));
    }
    cv::reduce(own, own, 0, cv::REDUCE_AVG);
    checkClose(found.centres.row(cluster), own, 1e-5);
  }
}

TEST_CASE("vectors on the device need CUDA") {
  Codebook codebook(context(), blobs(3, 4, 1, 1), {Cuda::Off});
  checkError([&] { codebook.nearestOnDevice(nullptr, 0, nullptr, nullptr); }, ErrorKind::Device, {"CUDA"});
}

TEST_CASE("k-means stops at any checkpoint that throws, in the seeding and after it") {
  constexpr int kClusters = 4;
  for (int left : {1, kClusters + 1}) {
    const auto checkpoint = [&left] {
      if (--left == 0) throw std::runtime_error("stopped");
    };
    CHECK_THROWS_WITH(kMeans(context(), blobs(100, 8, kClusters, 1), kClusters, {.checkpoint = checkpoint}), "stopped");
  }
}
