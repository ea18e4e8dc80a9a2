#include "tests/support/bars.hpp"
#include "tests/support/shell.hpp"

using namespace fragsight;
using namespace fragsight::test;

TEST_CASE_FIXTURE(Shell, "a limb has the documented fields, and is drawn as its rectangle") {
  media::writeImage(folder / "bar.png",
                    withBar({90, 80}, cv::Scalar::all(0), {{40.5, 30.5}, {31, 9}, 90}, cv::Scalar::all(102)));
  const Outcome outcome = run("limbs --size 12.5x4 --size 31X9 bar.png --angles 6 --max 1 --draw out");
  CHECK(outcome.status == 0);
  CHECK(outcome.out ==
        R"({"source":"bar.png","frame":0,"width":90,"height":80,"detections":[{"segment":[40.5,15.0,40.5,46.0],)"
        R"("width":9.0,"angle":90.0,"score":0.4,"dark":false}]})"
        "\n");
  const cv::Mat_<cv::Vec3b> drawn = media::readImage(folder / "out/bar.png");
  for (const cv::Point side : {cv::Point(36, 30), {45, 30}, {40, 15}, {40, 46}})
    CHECK(drawn(side)[2] > drawn(side)[0] + 80);
  CHECK(drawn(30, 40) == cv::Vec3b(102, 102, 102));
  CHECK(run("limbs bar.png --threshold 0.5").lines().at(0).at("detections") == json::array());
}

TEST_CASE_FIXTURE(Shell, "with no options it gives the library's limbs, and goes on past a bad input") {
  const Outcome outcome = run("limbs gone.png a.png");
  CHECK(outcome.status == 1);
  const std::vector<Limb> expected = LimbFinder(context()).find(picture({97, 75}, 3));
  const json found = outcome.lines().at(1).at("detections");
  REQUIRE(found.size() == expected.size());
  CHECK(std::abs(found.back()["segment"][3].get<float>() - expected.back().to.y) < 0.0051);
}

TEST_CASE_FIXTURE(Shell, "a mistyped size shows how to write one") {
  for (const char* size : {"22", "22x", "x13", "22,13", "22x13x4", "22x13,30x9", "axb"})
    checkRefused(fmt::format("limbs a.png --size {}", size), "22x13");
  checkRefused("limbs a.png --size 0x7", "length is 0");
  checkRefused("limbs a.png --size 2000x7", "from 4 to 1000");
  checkRefused("limbs a.png --angles 0", "angles");
}
