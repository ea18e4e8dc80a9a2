#include "tests/support/cards.hpp"
#include "tests/support/shell.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// In the folder `s`, a card moves 10 pixels a frame. Frame 2 is black, and frame 3 cannot be read.
struct Sequence : Shell {
  Sequence() {
    for (const int i : {0, 1, 2, 4}) {
      cv::Mat frame = shot({Card{.centre = {160.0 + 10 * i, 120}}}, i) * (i == 2 ? 0 : 1);
      cv::cvtColor(frame, frame, cv::COLOR_GRAY2BGR);
      media::writeImage(folder / fmt::format("s/f{}.png", 8 + i), frame);
    }
    writeText(folder / "s/f11.png", "no picture");
  }
};

void checkNear(const json& actual, const std::vector<double>& expected) {
  checkClose(cv::Mat(actual.get<std::vector<double>>(), true), cv::Mat(expected), 0.5);
}

}  // namespace

TEST_CASE_FIXTURE(Sequence, "a folder is one sequence, with a line for each object and frame") {
  const Outcome outcome = run("track --quad 10,10,90,10,90,90,10,90 --box 120,70,80,100 s --draw out");
  CHECK(outcome.status == 1);
  const std::vector<json> lines = outcome.lines();
  REQUIRE(lines.size() == 9);
  CHECK(lines[1] == json::parse(R"({"source": "s/f8.png", "frame": 0, "width": 320, "height": 240, "id": 1,
      "state": "tracking", "confidence": 1, "quad": [120, 70, 200, 70, 200, 170, 120, 170], "box": [120, 70, 80, 100],
      "homography": [1, 0, 0, 0, 1, 0, 0, 0, 1]})"));
  checkNear(lines[2].at("box"), {10, 10, 80, 80});
  checkNear(lines[3].at("quad"), {130, 70, 210, 70, 210, 170, 130, 170});
  CHECK(lines[5] == json::parse(R"({"source": "s/f10.png", "frame": 2, "width": 320, "height": 240, "id": 1,
      "state": "lost", "confidence": 0, "quad": null, "box": null, "homography": null})"));
  CHECK(lines[6].contains("error"));
  CHECK(lines[8].at("frame") == 4);
  checkNear(lines[8].at("box"), {160, 70, 80, 100});

  const cv::Vec3b edge = media::readImage(folder / "out/f12.png").at<cv::Vec3b>(170, 200);
  CHECK(edge == cv::Vec3b(0, 200, 255));
}

TEST_CASE_FIXTURE(Sequence, "a box may be typed in several ways, and files in a row are a sequence too") {
  const std::string expected = run("track s --frames 2 --box 120,70,80,100").out;
  CHECK(std::ranges::count(expected, '\n') == 2);
  for (const char* box : {"'120, 70, 80, 100'", "'[120.0 70 80 100]'", "'(120;70;80;100)'", "200,170,-80,-100"})
    CHECK(run(std::string("track s/f8.png s/f9.png --box ") + box).out == expected);
  checkNear(run("track s --frames 1 --box -20,70,80,100").lines().at(0).at("box"), {-20, 70, 80, 100});
  checkNear(run("track s --frames 2 --box 120,70,80,100 --keypoints SIFT").lines().at(1).at("box"), {130, 70, 80, 100});
}

TEST_CASE_FIXTURE(Sequence, "an object starts in its own frame, by either method") {
  for (const char* method : {"keypoints", "Correlation"}) {
    const Outcome outcome =
        run(fmt::format("track s/f8.png s/f9.png s/f12.png --method {} --box '130,70,80,100 @ 1' --draw out", method));
    CHECK(outcome.status == 0);
    const std::vector<json> lines = outcome.lines();
    REQUIRE(lines.size() == 2);
    CHECK(lines[0].at("frame") == 1);
    CHECK(lines[0].at("box") == json{130, 70, 80, 100});
    CHECK(std::abs(lines[1].at("box").at(0).get<double>() - 160) < 2);
  }
}

TEST_CASE_FIXTURE(Sequence, "a later object that is refused, skipped or never reached is named, and the others go on") {
  const Outcome outcome = run("track s --box 5,5,90,90@2 --box 160,70,80,100@3 --box 1,2,30,40@9 --box 120,70,80,100");
  CHECK(outcome.status == 1);
  for (const char* message :
       {"5,5,90,90@2: the object is too plain", "@3: that frame is not read, so the object starts in frame 4",
        "@9: the run ended before that frame"})
    CHECK(outcome.err.find(message) != std::string::npos);
  const std::vector<json> lines = outcome.lines();
  REQUIRE(lines.size() == 7);
  CHECK(lines[3].at("error").get<std::string>().starts_with("--box 5,5,90,90@2"));
  for (const int id : {0, 1}) {
    CHECK(lines[5 + id].at("id") == id);
    checkNear(lines[5 + id].at("box"), {160, 70, 80, 100});
  }
  CHECK(run("track s --frames 2 --box 120,70,80,100@2").status == 1);
}

TEST_CASE_FIXTURE(Sequence, "a run that cannot start says why, and leaves earlier results alone") {
  writeText(folder / "old.jsonl", "kept");
  for (const auto& [arguments, reason] :
       {std::pair("s", "--box x,y,width,height"),
        {"s --box 1,2,3", "four numbers"},
        {"s --box 1,2,30,40px", "four numbers"},
        {"s --quad 1,2,30,40", "eight numbers"},
        {"s --box 120,70,80,100 --box 400,0,50,50", "400,0,50,50: the object lies outside"},
        {"s --box 5,5,0,0", "empty"},
        {"s --box 5,5,90,90@", "frame's number"},
        {"s --box 5,5,90,90@-1", "frame's number"},
        {"s --box 5,5,90,90@1.5s", "frame's number"},
        {"s --box 5,5,90,90 --method csrt", "correlation"},
        {"s/f10.png --box 5,5,90,90", "too plain"},
        {"s/f11.png s/f12.png --box 5,5,90,90", "first frame"},
        {"s --box 5,5,90,90 --threshold 2", "threshold"}})
    checkRefused(fmt::format("track {} -o old.jsonl", arguments), reason);
  CHECK(readText(folder / "old.jsonl") == "kept");
}
