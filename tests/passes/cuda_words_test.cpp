#include "tests/support/scenes.hpp"
#include "tests/support/words.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

void checkAgreesWithFallback(Cuda cuda) {
  const cv::Mat vectors = blobs(60'000, 128, 50, 0.3);  // Several rounds for each of Hopper's blocks.
  const cv::Mat words = blobs(1000, 128, 50, 0.3, 2);
  const Assignments fallback = Codebook(context(), words, {Cuda::Off}).nearest(vectors);
  const Assignments found = Codebook(context(), words, {cuda}).nearest(vectors);
  cv::Mat ratios;
  cv::sqrt(cv::Mat(found.squaredDistances) / cv::Mat(fallback.squaredDistances), ratios);
  checkClose(ratios, cv::Mat::ones(ratios.size(), CV_32F), 1e-3);

  const std::size_t before = context().allocatedBytes();
  Codebook streaming(context(), words, {cuda, 500'000});
  CHECK(streaming.nearest(vectors).words == found.words);
  CHECK(context().allocatedBytes() - before < 2'500'000);  // The vectors are 30 MB.
}

void checkDescriptorsEqualFallbacks(Cuda cuda) {
  std::vector<cv::Mat> images{cv::Mat(9, 9, CV_8U, cv::Scalar(7)), stripes(), footballer()};
  while (images.size() < 20) {  // Noise has gradients of every size and direction.
    cv::RNG random(images.size());
    random.fill(images.emplace_back(kSceneSide, kSceneSide, CV_8U), cv::RNG::UNIFORM, -40, 296, true);
  }
  while (images.size() < SceneDescriber::kBatch)
    images.push_back(picture({300, 200}, 1, static_cast<int>(images.size())));
  for (const DescriptorKind kind : {DescriptorKind{true, true}, {false, false}}) {
    for (const Executor executor : kExecutors)
      CHECK(cv::norm(computeDescriptors(images, kind, executor, cuda),
                     computeDescriptors(images, kind, executor, Cuda::Off)) == 0);
  }
}

void checkScenesAgreeWithFallback(Cuda cuda) {
  const std::vector<cv::Mat> images{footballer(), picture({100, 300}, 3), stripes()};
  SceneClassifier classifier(context(), SceneModel::standard(), {.cuda = cuda});
  SceneClassifier fallback(context(), SceneModel::standard(), {.cuda = Cuda::Off});
  const Scene alone = classifier.classify(images[2]);
  const std::vector<Scene> scenes = classifier.classifyAll(images);
  CHECK(scenes[2] == alone);
  // A few patches go to a word that is all but as near.
  for (int i = 0; i < 2; ++i)
    checkClose(cv::Mat(scenes[i].scores), cv::Mat(fallback.classify(images[i]).scores, true), 0.03);
}

}  // namespace

TEST_CASE("CUDA: the nearest word is the reference's" * kNeedsCuda) { checkNearestAgainstReference(Cuda::On); }
TEST_CASE("CUDA: so it is where 16 bits are too few" * kNeedsCuda) { checkNearestWhereRoundingHurts(Cuda::On); }
TEST_CASE("CUDA: bad vectors are refused by their row" * kNeedsCuda) { checkBadVectorsAreNamed(Cuda::On); }
TEST_CASE("CUDA: k-means is within 2% of OpenCV's, and repeats" * kNeedsCuda) { checkKMeansMatchesOpenCv(Cuda::On); }
TEST_CASE("CUDA: duplicate points leave no cluster empty" * kNeedsCuda) { checkKMeansOnDuplicates(Cuda::On); }
TEST_CASE("CUDA: the search agrees with its fallback, and streams what does not fit" * kNeedsCuda) {
  checkAgreesWithFallback(Cuda::On);
}
TEST_CASE("CUDA: descriptors equal their fallback's" * kNeedsCuda) { checkDescriptorsEqualFallbacks(Cuda::On); }
TEST_CASE("CUDA: scenes score as with the fallback" * kNeedsCuda) { checkScenesAgreeWithFallback(Cuda::On); }
