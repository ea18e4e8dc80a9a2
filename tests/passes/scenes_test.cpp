#include <opencv2/imgproc.hpp>

#include "passes/common/model_file.hpp"
#include "passes/scenes/word_vectors.hpp"
#include "tests/reference/scenes.hpp"
#include "tests/support/scenes.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// What the docs say of the word vector and the SVM, from a row of descriptors.
cv::Mat plainScores(const cv::Mat& descriptors, const SceneParameters& model) {
  const cv::Mat_<float> all = descriptors.reshape(1, kPatches);
  cv::Mat_<double> vector;
  for (int scale = 0, row = 0; scale < kScales; ++scale) {
    const std::vector<cv::Rect> patches = reference::scenePatches(scale);
    cv::Mat_<double> counts(1 + model.features.bands, model.words[scale].rows, 0.0);
    for (const cv::Rect& patch : patches) {
      cv::Mat distances;
      cv::Mat_<int> nearest;
      cv::batchDistance(all.row(row++), model.words[scale], distances, CV_32F, nearest, cv::NORM_L2SQR, 1);
      ++counts(0, nearest(0));
      if (counts.rows > 1) ++counts(1 + (patch.y + patch.height / 2) * model.features.bands / 256, nearest(0));
    }
    cv::Mat values = cv::min(counts, 1);
    if (!model.features.presence) cv::sqrt(counts / static_cast<double>(patches.size()), values);
    vector.push_back(cv::Mat(values.reshape(1, static_cast<int>(values.total())) * model.features.scaleWeights[scale]));
  }
  return cv::Mat_<double>(model.weights) * vector / cv::norm(vector) +
         cv::Mat_<double>(cv::Mat(model.bias).reshape(1, model.weights.rows));
}

}  // namespace

TEST_CASE("an image's square is what OpenCV makes of it in floats, but for a rounding on each axis") {
  for (const cv::Size size : {cv::Size(256, 256), {257, 511}, {1024, 768}, {999, 3001}, {700, 90}, {90, 700}, {9, 5}}) {
    for (const int channels : {1, 3, 4}) {
      INFO(size.width, "x", size.height, "x", channels);
      cv::Mat wider(size.height, size.width + 3, CV_8UC(channels));
      cv::RNG(1).fill(wider, cv::RNG::UNIFORM, 0, 256);
      const cv::Mat image = wider.colRange(3, wider.cols);
      cv::Mat expected = image;
      if (channels > 1) cv::cvtColor(image, expected, cv::COLOR_BGR2GRAY);
      expected.convertTo(expected, CV_32F);
      for (const cv::Size next : {cv::Size(kSceneSide, size.height), cv::Size(kSceneSide, kSceneSide)})
        cv::resize(expected, expected, next, 0, 0,
                   next.area() < expected.size().area() ? cv::INTER_AREA : cv::INTER_LINEAR);
      // OpenCV's linear weights for bytes have 8 bits, which adds up to half a level.
      checkClose(sceneSquareOf(image), expected, std::min(size.width, size.height) < kSceneSide ? 1.5 : 1.01);
    }
  }
}

TEST_CASE("gradients are exact, and do not reach into the next image") {
  cv::Mat noise(kSceneSide, kSceneSide, CV_8U);
  cv::RNG(1).fill(noise, cv::RNG::UNIFORM, -40, 296, true);
  const std::vector<cv::Mat> images{noise, stripes(), picture(noise.size(), 1)};
  cv::Mat_<int> expected(3 * kSceneSide, kSceneSide);
  expected.forEach([&](int& word, const int* at) {
    const auto [magnitude, orientation] =
        reference::sceneGradient(images[at[0] / kSceneSide], at[1], at[0] % kSceneSide);
    word = static_cast<int>(4 * magnitude) * 32 + orientation;
  });
  for (const Executor executor : kExecutors) {
    SceneClassifier classifier(context(), SceneModel::standard(), {executor});
    classifier.classify(images[1]);
    CHECK(classifier.texture("frame").size == noise.size());
    classifier.classifyAll(images);
    checkClose(context().read(classifier.texture("gradients")), expected, 0);
  }
}

TEST_CASE("descriptors match the reference at every scale, for both presets") {
  const std::vector<cv::Mat> images{sceneSquareOf(footballer()), stripes(), picture({kSceneSide, kSceneSide}, 1)};
  for (const bool paper : {false, true}) {
    const cv::Mat found = computeDescriptors(images, {!paper, !paper}, Executor::Auto, Cuda::Off);
    for (int image = 0; image < found.rows; ++image) {
      for (int scale = 0; scale < kScales; ++scale) {
        INFO("paper: ", paper, ", image ", image, ", scale ", scale);
        cv::Mat expected;
        for (const cv::Rect& patch : reference::scenePatches(scale))
          expected.push_back(reference::sceneDescriptor(images[image], patch, paper));
        checkClose(descriptorsAt(found.row(image), scale), expected, 0.501);
      }
    }
  }
}

TEST_CASE("scores are the SVM's margins on the documented word vector") {
  SceneParameters paper = parametersOf(SceneModel::standard());
  paper.features = {{false, false}, 0, true, {1, 1, 1, 1, 1}};
  paper.weights = paper.weights.colRange(0, wordVectorLength(paper.features, paper.words));
  const std::vector<cv::Mat> images{footballer()};
  for (const SceneModel& model : {SceneModel::standard(), modelOf(paper)}) {
    const Scene scene = SceneClassifier(context(), model, {.cuda = Cuda::Off}).classify(images[0]);
    const cv::Mat descriptors =
        computeDescriptors(images, parametersOf(model).features.descriptor, Executor::Auto, Cuda::Off);
    checkClose(cv::Mat(scene.scores).reshape(1, static_cast<int>(scene.scores.size())),
               plainScores(descriptors, parametersOf(model)), 1e-4);
    CHECK(scene.label == model.categories().at(std::ranges::max_element(scene.scores) - scene.scores.begin()));
  }
}

TEST_CASE("any size and shape is labelled, a blank too, and in a batch as alone") {
  SceneClassifier classifier(context(), SceneModel::standard(), {.timePasses = true});
  std::vector<cv::Mat> images{cv::Mat(1, 1, CV_8U, cv::Scalar(9)), cv::Mat(300, 500, CV_8UC4, cv::Scalar::all(255)),
                              picture({20'000, 3}, 3), picture({5, 700}, 1), footballer()(cv::Rect(7, 9, 256, 256))};
  while (images.size() < 70) images.push_back(picture({90, 60}, 3, static_cast<int>(images.size())));
  const std::vector<Scene> scenes = classifier.classifyAll(images);
  REQUIRE(scenes.size() == 70);
  for (const int i : {0, 1, 2, 3, 4, 63, 64, 69}) {
    CHECK(cv::checkRange(scenes[i].scores));
    CHECK(classifier.classify(images[i]) == scenes[i]);
  }
  CHECK(scenes[0] == scenes[1]);
  CHECK(classifier.passTimes().size() == (classifier.usesCuda() ? 2 : 4));
  CHECK(classifier.classifyAll({}).empty());
  checkError([&] { classifier.classify(cv::Mat(9, 9, CV_32F)); }, ErrorKind::Argument, {"8-bit"});

  cv::Mat rgba;
  cv::cvtColor(images[4], rgba, cv::COLOR_BGR2RGBA);
  cv::flip(rgba, rgba, 0);
  const engine::Device::Scope scope(deviceOf(context()));
  engine::Texture texture(deviceOf(context()));
  texture.assign(Format::RGBA8, rgba);
  TextureView view = texture.view();
  view.bottomUp = true;
  CHECK(classifier.classify(view) == scenes[4]);
}

TEST_CASE("a scene model is saved whole, and a damaged one is refused with the cause") {
  const TemporaryFolder folder;
  SceneModel::standard().save(folder / "m");
  CHECK(readText(folder / "m") == shippedModel("scenes"));
  CHECK(shippedModel("scenes").size() < 5'000'000);
  CHECK(SceneModel::load(folder / "m").categories().size() == 8);

  const auto checkDamage = [&](const char* reason, const std::function<void(TensorFile&)>& damage) {
    TensorFile file = TensorFile::decode(shippedModel("scenes"));
    damage(file);
    writeText(folder / "bad", file.encode());
    checkError([&] { SceneModel::load(folder / "bad"); }, ErrorKind::Model, {"bad", reason});
  };
  checkDamage("words3", [](TensorFile& file) { file.tensors.erase("words3"); });
  checkDamage("NaN", [](TensorFile& file) { file.tensors["words1"].values[5] = NAN; });
  checkDamage("NaN", [](TensorFile& file) { file.tensors["bias"].values[5] = NAN; });
  checkDamage("2 rows", [](TensorFile& file) { file.metadata["categories"] = R"(["a", "b"])"; });
  checkDamage("metadata", [](TensorFile& file) { file.metadata["features"] = "{}"; });
  checkDamage("update", [](TensorFile& file) { file.metadata["format_version"] = "3"; });
}
