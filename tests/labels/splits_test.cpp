#include <fragsight/training.hpp>

#include "tests/labels/label_files.hpp"

using namespace fragsight;
using namespace fragsight::labels;
using namespace fragsight::test;

namespace {

/// Both splits have a picture 1, with the object in different places.
struct SplitSet : LabelFiles {
  void lay(const std::string& train, const std::string& val) const {
    write(train + "/1.txt", "0 0.75 0.5 0.1 0.2\n");
    write(train + "/2.txt", "0 0.75 0.5 0.1 0.2\n");
    write(val + "/1.txt", "0 0.125 0.4 0.15 0.4\n");
  }

  GroundTruth load(const std::string& yaml) {
    write("set/data.yaml", yaml + "\nnames: [cone]\n");
    told.clear();
    return GroundTruth::load(folder / "set/data.yaml", {.classes = {"cone"}, .report = report});
  }

  /// Each result finds the object of val's picture.
  Evaluation score(const std::string& yaml, const std::vector<std::string>& sources) {
    std::vector<ImageDetections> results;
    results.reserve(sources.size());
    for (const std::string& source : sources) results.push_back({source, 0, kLabelledSize, {{{10, 20, 30, 40}, 1}}});
    return evaluate(load(yaml), results, {.report = report});
  }

  void checkScoresVal(const std::string& yaml, const std::string& source) {
    INFO(yaml);
    const Evaluation scores = score(yaml, {source});
    CHECK(scores.curve.averagePrecision() == 1);
    CHECK(scores.imagesWithoutResult == 0);
    CHECK(mentions(told, "scored against the split val"));
  }

  /// The names of the images that are learnt from, each with its number of boxes.
  std::string learnt(const std::string& yaml, const std::vector<std::string>& names) {
    std::vector<LazyImage> images;
    images.reserve(names.size());
    for (const std::string& name : names) images.emplace_back(name, [] { return cv::Mat(kLabelledSize, CV_8U, 0.0); });
    std::string text;
    for (const LabelledImage& image :
         labelImages(load(yaml), images, {.unlisted = UnlistedImages::Background, .report = report}))
      text += fmt::format("{}:{} ", image.image.name(), image.boxes.size());
    return text;
  }

  std::string told;
  Reporter report = [this](const std::string& line) { told += line + '\n'; };
};

constexpr const char* kRoboflowSplits = "train: ../train/images\nval: ../valid/images\ntest: ../test/images";

}  // namespace

TEST_CASE_FIXTURE(SplitSet, "a data.yaml's paths are followed as Roboflow writes them") {
  lay("set/train/labels", "set/valid/labels");
  for (const char* yaml : {kRoboflowSplits, "train: train\nvalid: valid/", "",
                           "train: /content/set/train/images\nval: C:\\sets\\set\\valid\\images"})
    checkScoresVal(yaml, "copy/valid/images/1.jpg");
  (void)load(kRoboflowSplits);
  CHECK(mentions(told, "test: ../test/images cannot be found"));
  CHECK(!mentions(told, "is meant"));
  lay("train/labels", "valid/labels");
  (void)load(kRoboflowSplits);
  CHECK(mentions(told, "set/valid/images is meant"));
}

TEST_CASE_FIXTURE(SplitSet, "a data.yaml's paths are followed as Ultralytics writes them") {
  lay("set/cones/labels/train", "set/cones/labels/val");
  for (const std::string& root :
       std::vector<std::string>{"cones", "../set/cones", folder / "set/cones", "/gone/cones/"})
    checkScoresVal("path: " + root + "\ntrain: [images/train]\nval:\n- images/val\ntest:", "images/val/1.jpg");
  checkError([&] { load("train: images/train"); }, ErrorKind::File, {"no YOLO labels", "images/train"});
}

TEST_CASE_FIXTURE(SplitSet, "a split may be a list of pictures") {
  write("set/labels/a.txt", "0 0.75 0.5 0.1 0.2\n");
  write("set/labels/b.txt", "0 0.125 0.4 0.15 0.4\n");
  write("set/train.txt", "./images/a.jpg\n");
  for (const char* list :
       {"./images/b.jpg", "\xEF\xBB\xBF\r\ndata\\images\\b.jpg\r\n", "/content/images/b.jpg\nimages/gone.jpg"}) {
    write("set/val.txt", list);
    checkScoresVal("path: ../datasets/gone\ntrain: train.txt\nval: val.txt", "images/b.jpg");
  }
  CHECK(mentions(told, "1 line (images/gone.jpg)"));
  CHECK(learnt("train: train.txt\nval: val.txt", {"images/a.jpg", "images/b.jpg"}) == "images/a.jpg:1 ");
}

TEST_CASE_FIXTURE(SplitSet, "results are never scored against another split") {
  lay("set/train/labels/day", "set/valid/labels/day");
  CHECK(score(kRoboflowSplits, {"valid/images/day/1.jpg", "valid/images/day/2.jpg"}).imagesWithoutTruth == 1);
  CHECK(score(kRoboflowSplits, {"train/images/day/1.jpg"}).imagesWithoutResult == 1);
  CHECK(mentions(told, "the split train"));
  checkError([&] { score(kRoboflowSplits, {"day/1.jpg"}); }, ErrorKind::File, {"does not tell its split"});
  checkError([&] { score(kRoboflowSplits, {"test/images/day/2.jpg"}); }, ErrorKind::File, {"no result is for"});
  checkScoresVal("train: valid/images\nval: valid/images", "day/1.jpg");
}

TEST_CASE_FIXTURE(SplitSet, "only train is learnt from, and its pictures without a label file show no object") {
  lay("set/train/labels", "set/valid/labels");
  const std::vector<std::string> names{"train/images/1.jpg", "train/images/3.jpg", "valid/images/1.jpg",
                                       "valid/images/2.jpg", "test/images/2.jpg"};
  for (const std::string& name : names) write("set/" + name, "");
  CHECK(learnt(kRoboflowSplits, names) == "train/images/1.jpg:1 train/images/3.jpg:0 ");
  CHECK(mentions(told, "3 images left out"));
  checkError([&] { learnt(kRoboflowSplits, {"valid/images/1.jpg"}); }, ErrorKind::File, {"split val", "only train"});

  const Evaluation scores = score(kRoboflowSplits, {"valid/images/1.jpg", "valid/images/2.jpg", "test/images/2.jpg"});
  CHECK(scores.imagesWithoutTruth == 0);
  CHECK(scores.imagesFailed == 1);
  CHECK(mentions(told, "no image of this split has a label file"));
}
