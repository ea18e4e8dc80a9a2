#include <fragsight/scene_classifier.hpp>

#include "check.hpp"

using namespace fragsight;

void checkScenes() {
  CHECK(SceneOptions().executor == Executor::Auto && SceneOptions().cuda == Cuda::Auto && !SceneOptions().timePasses);
  const SceneOptions named{.executor = Executor::Fragment, .cuda = Cuda::Off, .timePasses = true};
  for (const auto& o : {named, SceneOptions{Executor::Fragment, Cuda::Off, true}})
    CHECK(o.executor == Executor::Fragment && o.cuda == Cuda::Off && o.timePasses);
  CHECK(Scene{"a", {1, 2}} == Scene{.label = "a", .scores = {1, 2}} && Scene{"a", {}} != Scene());

  const SceneModel standard = SceneModel::standard();
  standard.save(scratch("scenes.safetensors"));
  SceneModel model = standard;
  model = SceneModel::load(scratch("scenes.safetensors"));
  const std::vector<std::string>& categories = model.categories();
  CHECK(categories.size() == 8 && categories == standard.categories() && std::ranges::count(categories, "coast") == 1);
  CHECK_THROWS(File, SceneModel::load("missing.safetensors"));
  CHECK_THROWS(Model, SceneModel::load("stored/models/signs.safetensors"));

  const Context context = Context::adopt();
  const cv::Mat image = picture("poster");
  SceneClassifier classifier = moved(SceneClassifier(context, model, named));
  CHECK(std::as_const(classifier).executor() == Executor::Fragment && !std::as_const(classifier).usesCuda());
  const auto scene = as<Scene>(classifier.classify(image));
  const auto& [label, scores] = scene;
  CHECK(as<std::vector<float>>(scores).size() == 8);
  CHECK(as<std::string>(label) == categories.at(std::ranges::max_element(scores) - scores.begin()));
  checkInspection(context, classifier);
  CHECK(classifier.classify(context.wrap(upload(image))) == scene);
  CHECK(classifier.classify({upload(withChannels(image, 4)), image.size()}) == scene);
  CHECK(classifier.classifyAll(std::vector{image, image}) == std::vector{scene, scene});
  SceneClassifier usual = {context, standard};
  CHECK(cv::norm(usual.classify(image).scores, scores, cv::NORM_INF) < 0.1);
}
