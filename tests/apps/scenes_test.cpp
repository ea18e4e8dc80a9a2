#include <opencv2/imgproc.hpp>

#include "tests/support/shell.hpp"
#include "toolkit/drawing/confusion.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// Seeded clutter, smeared so that the category is plain.
cv::Mat smeared(cv::Size smear, int seed) {
  cv::Mat image(96, 128, CV_8UC3);
  cv::RNG(seed).fill(image, cv::RNG::UNIFORM, 0, 256);
  cv::blur(image, image, smear);
  cv::normalize(image, image, 0, 255, cv::NORM_MINMAX);
  return image;
}

struct Album : Shell {
  void add(const std::string& category, cv::Size smear) {
    for (int i = 0; i < 6; ++i)
      media::writeImage(folder / fmt::format("d/{}/{}.png", category, i), smeared(smear, ++seed));
    media::writeImage(folder / fmt::format("new/{}.png", category), smeared(smear, ++seed));
  }
  int seed = 0;
};

void checkLabelsAreNames(const Outcome& outcome, std::size_t categories) {
  REQUIRE(outcome.lines().size() == categories);
  for (const json& line : outcome.lines()) {
    CHECK(line.at("label") == fs::path(line.at("source").get<std::string>()).stem().string());
    CHECK(line.at("scores").size() == categories);
    CHECK(line["scores"].at(line["label"].get<std::string>()) > 0);
  }
}

}  // namespace

TEST_CASE_FIXTURE(Album, "a user's own categories are learnt, the same on every run, and cross-validated") {
  add("across", {25, 2});
  add("down \"é\"", {2, 25});
  writeText(folder / "d/notes.txt", "no category");
  writeText(folder / "d/.hidden/a.png", "no picture");
  REQUIRE(run("train scenes d -o two").status == 0);
  checkLabelsAreNames(run("scenes new --model two"), 2);

  add("blotches", {7, 7});
  const Outcome trained = run("train scenes d -o three.safetensors --folds 3");
  CHECK(holds(trained.err, "described: 18 of 18"));
  CHECK(holds(trained.out, "Accuracy: 100.0% (18 of 18)"));
  CHECK(holds(trained.out, "     0     0     6  100.0%  3 down \"é\""));
  CHECK(media::readImage(folder / "three.confusion.png").rows > 150);
  checkLabelsAreNames(run("scenes new --model three.safetensors --draw out"), 3);
  CHECK(media::readImage(folder / "out/across.png").at<cv::Vec3b>(18, 5) == cv::Vec3b(80, 230, 40));
  REQUIRE(run("train scenes d -o again").status == 0);
  CHECK(readText(folder / "again") == readText(folder / "three.safetensors"));
}

TEST_CASE_FIXTURE(Album, "cross-validation learns nothing from the fold that it scores") {
  for (const char* alike : {"a", "b", "c", "d"}) add(alike, {7, 7});
  const Outcome outcome = run("train scenes d --folds 2 --preset paper --confusion c.png");
  CHECK(std::stod(outcome.out.substr(std::strlen("Accuracy: "))) < 55);
  CHECK(fs::exists(folder / "c.png"));
  // It could have learnt them by heart.
  REQUIRE(run("train scenes d -o m --preset paper").status == 0);
  for (const json& line : run("scenes d/c --model m").lines()) CHECK(line.at("label") == "c");
}

TEST_CASE_FIXTURE(Album, "training that cannot succeed says why, and writes nothing") {
  add("one", {25, 2});
  checkRefused("train scenes d -o x", "found 1");
  add("two", {2, 25});
  checkRefused("train scenes d", "-o MODEL");
  checkRefused("train scenes d --folds 7", "too few for 7 folds");
  checkRefused("train scenes d --folds 1", "--folds");
  checkRefused("train scenes d -o d/one/0.png", "is an input");
  checkRefused("train scenes d --folds 2 --confusion d/one/0.png", "is an input");
  checkRefused("train scenes d -o gone/x", "cannot write");
  checkRefused("train scenes d -o a.png", "names a picture");
  writeText(folder / "notes", "mine");
  checkRefused("train scenes d -o notes", "not a model");
  checkRefused("train scenes d -o d/one/x --folds 2", "would become an image of one");
  CHECK(run("train scenes d --folds 2 >/dev/full").status == 2);
  writeText(folder / "d/two/bad.jpg", "no picture");
  checkRefused("train scenes d -o x", "d/two/bad.jpg");
  fs::create_directory(folder / "d/empty");
  checkRefused("train scenes d -o x", "d/empty");
  CHECK(!fs::exists(folder / "x"));
  checkRefused("scenes a.png --model m", "scene-classifier");
}

TEST_CASE("the confusion table has the true categories in its rows") {
  const std::vector<std::string> names{"a", "b"};
  const std::string table = media::confusionTable(cv::Mat(cv::Matx<int, 2, 2>(3, 1, 0, 6)), names);
  CHECK(holds(table, "90.0% (9 of 10)"));
  CHECK(holds(table, "     3     1   75.0%  1 a\n     0     6  100.0%  2 b\n"));
}

TEST_CASE_FIXTURE(Shell, "the shipped model takes a photograph of a facade for a city, and for no landscape") {
  fs::copy_file(fs::path(samplePath()).replace_filename("building.jpg"), folder / "b.jpg");
  const json line = run("scenes b.jpg").lines().at(0);
  CHECK((line.at("label") == "inside_city" || line.at("label") == "tall_building"));
  for (const char* landscape : {"coast", "forest", "mountain", "open_country"})
    CHECK(line.at("scores").at(landscape) < -1);
}

TEST_CASE_FIXTURE(Shell, "batches keep the order of images and errors, and the results of single images") {
  for (int i = 0; i < 70; ++i) media::writeImage(folder / fmt::format("p/{}.png", i), picture({40 + i, 30}, 3, i + 1));
  writeText(folder / "p/2.png", "no picture");
  const std::vector<json> lines = run("scenes p").lines();
  REQUIRE(lines.size() == 70);
  for (const int i : {0, 2, 3, 66, 69}) CHECK(lines[i] == run(fmt::format("scenes p/{}.png", i)).lines().at(0));
}
