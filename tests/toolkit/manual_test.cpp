// docs/toolkit.md quotes these cases, and tests/python/test_toolkit_page.py checks that it does so word for word.
#include <sstream>
#include <stop_token>

#include <fragsight/detector.hpp>
#include <fragsight/drawing.hpp>
#include <fragsight/training.hpp>

#include "tests/toolkit/toy_data.hpp"

namespace {

struct Manual {
  fragsight::test::TemporaryFolder folder;
  std::filesystem::path data = folder.path();
  fragsight::Context context = fragsight::test::context();
  std::ostringstream log;
};

}  // namespace

TEST_CASE_FIXTURE(Manual, "the manual trains a detector from a folder, and scores it") {
  fragsight::test::writeArrows(folder, "train", 1, 6);
  fragsight::test::writeArrows(folder, "test", 101, 3);

  const fragsight::GroundTruth truth = fragsight::GroundTruth::load(data / "train.csv");
  const auto images = fragsight::labelImages(truth, fragsight::findImages(data / "train"));
  const fragsight::TrainedDetector trained = fragsight::trainDetector(context, images, {.mirror = false});
  trained.model.save(data / "arrows.safetensors");

  fragsight::Detector detector(context, trained.model, {.threshold = -1, .minSize = trained.minSize});
  std::vector<fragsight::ImageDetections> results;
  for (const fragsight::LazyImage& file : fragsight::findImages(data / "test")) {
    const cv::Mat image = file.read();
    fragsight::ImageDetections result{.source = file.name(), .size = image.size()};
    for (const auto& [box, score] : detector.detect(image)) result.detections.push_back({box, score});
    results.push_back(result);
  }
  const fragsight::Evaluation scores = fragsight::evaluate(fragsight::GroundTruth::load(data / "test.csv"), results);
  log << "AP " << scores.curve.averagePrecision() << ", miss rate " << scores.curve.logAverageMissRate() << '\n';

  CHECK(fragsight::HogModel::load(data / "arrows.safetensors") == trained.model);
  CHECK(scores.curve.objects() == 3);
  CHECK(scores.curve.averagePrecision() == 1);
}

TEST_CASE_FIXTURE(Manual, "the manual trains from memory, reports, and cancels") {
  const cv::Mat photograph = fragsight::test::arrows(1).image.read();
  const cv::Rect arrow = fragsight::test::arrows(1).boxes[0].box;
  const cv::Mat emptyStreet = fragsight::test::picture({120, 100}, 3);
  std::stop_source stop;

  std::vector<fragsight::LabelledImage> images;
  images.push_back({.image = photograph, .boxes = {{.box = arrow}}});
  images.push_back({.image = emptyStreet});

  fragsight::DetectorTrainingOptions options;
  options.report = [&](const std::string& line) { log << line << '\n'; };
  options.checkpoint = [&] {
    if (stop.stop_requested()) throw std::runtime_error("cancelled");
  };

  options.rounds = 1;
  CHECK(fragsight::trainDetector(context, images, options).boxesUsed == 1);
  CHECK(log.str().starts_with("training on 1 box in 2 images"));
  stop.request_stop();
  CHECK_THROWS_WITH(fragsight::trainDetector(context, images, options), "cancelled");
}

TEST_CASE_FIXTURE(Manual, "the manual trains scenes from a folder, and cross-validates them") {
  for (int seed = 1; seed <= 4; ++seed) {
    const bool across = seed <= 2;
    fragsight::test::writePpm(folder / cv::format("places/%s/%d.ppm", across ? "across" : "down", seed),
                              fragsight::test::streaks(across, seed));
  }

  fragsight::SceneTrainer trainer(context, fragsight::findSceneCategories(data / "places"));
  trainer.train().save(data / "places.safetensors");
  const fragsight::ConfusionMatrix confusion = trainer.crossValidate(2);
  log << confusion.table();

  CHECK(fragsight::SceneModel::load(data / "places.safetensors").categories() == confusion.categories);
  CHECK(confusion.categories == std::vector<std::string>{"across", "down"});
  CHECK(confusion.accuracy() == 1);
}

TEST_CASE_FIXTURE(Manual, "the manual draws the people that it finds" * fragsight::test::kNeedsSample) {
  const cv::Mat street = fragsight::test::sampleFrame();
  cv::Mat picture = street.clone();

  fragsight::Detector people(context, fragsight::HogModel::people());
  fragsight::draw(picture, people.detect(picture));

  const cv::Rect2f best = people.detect(street).at(0).box;
  CHECK(picture.at<cv::Vec3b>(cv::Point2f(best.x, best.y + best.height / 2)) == cv::Vec3b(80, 230, 40));
}
