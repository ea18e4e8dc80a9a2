#include <cmath>

#include "tests/support/shell.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// Four objects. By score the detections are: a hit, a repeat, a hit, one on an ignored box, a stray, and a hit.
struct Scored : Shell {
  Scored() {
    writeText(folder / "truth.csv",
              "image,x,y,width,height,ignore\na.png,0,0,10,10,0\na.png,20,0,10,10,0\na.png,50,0,10,10,1\n"
              "b.png,0,0,10,20,0\nb.png,40,40,10,10,0\n");
    writeText(folder / "results",
              R"({"source":"in/a.png","frame":0,"width":97,"height":75,"detections":[{"box":[0,0,10,10],"score":6},)"
              R"({"box":[1,0,10,10],"score":5},{"box":[50,0,10,10],"score":3.5},{"box":[21,1,10,10],"score":2}]})"
              "\r\n\n"
              R"({"source":"b.png","frame":0,"width":97,"height":75,"detections":[{"box":[0,0,10,10],"score":4},)"
              R"({"box":[70,0,10,10],"score":3}]})"
              "\n");
  }
  void append(const std::string& name, const std::string& text) const {
    writeText(folder / name, readText(folder / name) + text + '\n');
  }
  [[nodiscard]] json scores(const std::string& options = "") const {
    return run("eval results --boxes truth.csv " + options).lines().at(0);
  }
};

}  // namespace

TEST_CASE_FIXTURE(Scored, "the figures are those worked out by hand") {
  const Outcome outcome = run("eval - --boxes truth.csv <results");
  CHECK(outcome.status == 0);
  CHECK(outcome.err.find("labels") == std::string::npos);
  // Precision is 1, 2/3 and 3/5 at the hits. Eight budgets allow no false positive or one, and the last allows two.
  const double missRate = std::pow(std::pow(0.75, 7) * 0.5 * 0.25, 1.0 / 9);
  const json expected{{"ap", 0.5667},
                      {"map50", 0.571},  // Of the 101 recalls, 26 have the first precision, and 25 each of the others.
                      {"classes", json::object()},
                      {"log_average_miss_rate", std::round(missRate * 1e4) / 1e4},
                      {"suggested_threshold", 1.9999},
                      {"recall_at_suggested", 0.75},
                      {"precision_at_suggested", 0.6},
                      {"recall_at_8_false", 0.75},
                      {"threshold_at_8_false", 2},
                      {"recall", 0.75},
                      {"false_positives", 2},
                      {"objects", 4},
                      {"images", 2},
                      {"images_without_result", 0},
                      {"images_without_truth", 0},
                      {"images_failed", 0}};
  std::vector<json> lines = outcome.lines();
  // tests/module checks the other overlaps against pycocotools.
  for (const char* field : {"map", "map75"}) lines.at(0).erase(field);
  CHECK(lines == std::vector{expected});
  CHECK(scores("--iou 0.6")["recall"] == 0.5);
  CHECK(scores("--aspect 0.41")["recall"] == 0.5);  // The tall object's overlap falls from a half to a quarter.
}

TEST_CASE_FIXTURE(Scored, "what does not pair up is named, and counted or left out") {
  append("truth.csv", "lost.png,0,0,10,10,0");
  append("results", R"({"source":"extra.png","width":9,"height":9,"detections":[{"box":[0,0,5,5],"score":1}]})");
  const Outcome outcome = run("eval results --boxes truth.csv");
  CHECK(outcome.status == 0);
  CHECK(holds(outcome.err, "no result for 1 labelled image (lost.png)"));
  CHECK(holds(outcome.err, "no labels for 1 result (extra.png)"));
  CHECK(scores()["objects"] == 5);
  CHECK(scores()["false_positives"] == 3);
  CHECK(scores()["suggested_threshold"] == 1.5);
  CHECK(scores("--subset")["objects"] == 4);
  CHECK(scores("--unlisted skip")["false_positives"] == 2);

  append("results", R"({"source":"lost.png","error":"the file is empty"})");
  append("truth.csv", "b.png,0,0,ten,10,0");
  const Outcome failed = run("eval results --boxes truth.csv");
  CHECK(failed.status == 1);
  CHECK(holds(failed.err, "lost.png has an error for a result: the file is empty"));
  CHECK(holds(failed.err, "line 8: its width is 'ten', not a number; b.png is left out"));
  CHECK(failed.lines().at(0)["objects"] == 3);
  CHECK(failed.lines().at(0)["images_failed"] == 2);
}

TEST_CASE_FIXTURE(Scored, "the curves are drawn, and never over an input") {
  REQUIRE(run("eval results --boxes truth.csv --plot curve.png").status == 0);
  const cv::Mat_<cv::Vec3b> picture = media::readImage(folder / "curve.png");
  REQUIRE(picture.size() == cv::Size(1200, 600));
  // The left panel is 480x410 at (80, 80). At recall 0.45 the curve is at 2/3; the suggestion is at (0.75, 0.6).
  CHECK(picture(217, 296) == cv::Vec3b(170, 95, 20));
  CHECK(picture(190, 296) == cv::Vec3b::all(255));
  CHECK(picture(244, 440) == cv::Vec3b(20, 95, 220));

  addPicture("b.png");
  checkRefused("eval results --boxes truth.csv --plot ./b.png", "is an input");
  checkRefused("eval results --boxes truth.csv --plot truth.csv", ".png");
}

TEST_CASE_FIXTURE(Scored, "results that find nothing have no threshold, and others that are unfit are refused") {
  writeText(folder / "none", R"({"source":"a.png","detections":[]})");
  const json nothing = run("eval none --boxes truth.csv --plot curve.png").lines().at(0);
  CHECK(nothing["ap"] == 0);
  CHECK(nothing["log_average_miss_rate"] == 1);
  CHECK(nothing["suggested_threshold"].is_null());

  checkRefused("eval truth.csv --boxes truth.csv", "--format jsonl");
  writeText(folder / "coco", R"({"images":[],"annotations":[]})");
  checkRefused("eval coco --boxes truth.csv", "--format jsonl");
  writeText(folder / "cut", readText(folder / "none") + "\n{\"sou");
  checkRefused("eval cut --boxes truth.csv", "cut, line 2 is cut short");
  writeText(folder / "excel.csv", "image,x,y,w,h\ncaf\xE9.png,0.1,0.1,0.5,0.5\n");
  checkRefused("eval none --boxes excel.csv", "save as CSV UTF-8");
  checkRefused("eval none --boxes excel.csv", "top-left corner");
  checkRefused("eval - --boxes truth.csv </dev/null", "no results");
  checkRefused("eval results --boxes truth.csv --iou 50", "from 0.01 to 1");
  writeText(folder / "other", R"({"source":"z.png","detections":[]})");
  checkRefused("eval other --boxes truth.csv", "no result is for a labelled image");
  append("results", R"({"source":"b.png","detections":[]})");
  checkRefused("eval results --boxes truth.csv", "b.png has a result already");
}
