#include <fmt/ranges.h>

#include "tests/labels/label_files.hpp"

using namespace fragsight;
using namespace fragsight::labels;
using namespace fragsight::test;

namespace {

std::string labelmeFile(const std::string& shapes, const std::string& imagePath = "a.jpg") {
  return R"({"version": "5.4.1", "shapes": [)" + shapes + R"(], "imagePath": ")" + imagePath +
         R"(", "imageData": null, "imageHeight": 100, "imageWidth": 200})";
}

std::string labelmeShape(const std::string& type, const std::string& points,
                         const std::string& more = R"("label": "cone")") {
  return R"({"shape_type": ")" + type + R"(", "points": )" + points + ", " + more + "}";
}

}  // namespace

TEST_CASE_FIXTURE(LabelFiles, "each of labelme's shapes gives the box around it") {
  for (const std::string& shape :
       {labelmeShape("rectangle", "[[10, 20], [40, 60]]"), labelmeShape("rectangle", "[[40, 20], [10, 60]]"),
        labelmeShape("rectangle", "[[10, 20], [40, 20], [40, 60], [10, 60]]"),
        labelmeShape("polygon", "[[10, 30], [25, 20], [40, 60]]"), labelmeShape("mask", "[[10, 20], [39, 59]]"),
        std::string(R"({"label": "cone", "points": [[10, 30], [25, 20], [40, 60]]})")}) {
    INFO(shape);
    CHECK(summary(read("a.json", "\xEF\xBB\xBF" + labelmeFile(shape))) == "a.jpg: 10,20,30,40");
  }
  CHECK(summary(read("a.json", labelmeFile(labelmeShape("circle", "[[50, 50], [47, 54]]")))) == "a.jpg: 45,45,10,10");
  // Of this PNG's 8x6 pixels, those in columns 2 to 6 of rows 1 to 3 are set.
  const std::string mask =
      R"("mask": "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAGAQAAAADWfuJWAAAAFElEQVR4nGNgYLBjYmBiYGBgYAAAAlYAQxi+SFcAAAAASUVORK5CYII=")";
  CHECK(summary(read("a.json", labelmeFile(labelmeShape("mask", "[[10, 20], [17, 25]]", mask)))) == "a.jpg: 12,21,5,3");
}

TEST_CASE_FIXTURE(LabelFiles, "a labelme shape that cannot be read is named") {
  const auto problem = [&](const std::string& shape) { return firstProblem("a.json", labelmeFile(shape)); };
  CHECK(mentions(problem(labelmeShape("rectangle", "[[10, 20]]")), "points"));
  CHECK(mentions(problem(labelmeShape("star", "[[1, 2], [3, 4]]")), "'star'"));
  CHECK(mentions(problem(labelmeShape("mask", "[[1, 2], [3, 4]]", R"("mask": "???")")), "PNG"));
}

TEST_CASE_FIXTURE(LabelFiles, "labelme's groups are one object for each class, and its points and lines none") {
  const std::vector<std::string> shapes{
      labelmeShape("polygon", "[[10, 20], [15, 20], [15, 25]]", R"("label": "cone", "group_id": 0)"),
      labelmeShape("rectangle", "[[1, 1], [2, 2]]", R"("label": "cone", "group_id": null)"),
      labelmeShape("rectangle", "[[3, 3], [4, 4]]",
                   R"("label": "cone", "group_id": null, "flags": {"difficult": true})"),
      labelmeShape("rectangle", "[[90, 90], [99, 99]]", R"("label": "sign", "group_id": 0)"),
      labelmeShape("point", "[[150, 5]]", R"("label": "tip", "group_id": 0)"),
      labelmeShape("line", "[[150, 5], [160, 9]]", R"("label": "cone", "group_id": 0)"),
      labelmeShape("polygon", "[[30, 50], [40, 50], [40, 60]]", R"("label": "cone", "group_id": 0)"),
      labelmeShape("rectangle", "[[5, 5], [7, 7]]", R"("label": "__ignore__")")};
  const Truth truth = read("a.json", labelmeFile(fmt::format("{}", fmt::join(shapes, ","))));
  CHECK(chosen(truth, {{"cone"}}) == "a.jpg: 10,20,30,40 1,1,1,1 3,3,1,1? 5,5,2,2*");
  CHECK(classesOf(truth) == std::vector<std::string>{"cone", "sign"});
  CHECK(allOf(truth.notes).starts_with("2 shapes passed over"));
}

TEST_CASE_FIXTURE(LabelFiles, "a folder of labelme files finds its images") {
  write("set/a.json", labelmeFile("", R"(..\\day2\\a.jpg)"));
  write("set/b.JSON", labelmeFile("", R"(C:\\Users\\me\\old\\b.jpg)"));
  write("set/b.txt", "A cone in a yard\n");
  write("set/copy of c.json", labelmeFile("", R"(..\\c.jpg)"));
  write("set/d.json", labelmeFile("", "before.jpg"));
  write("set/day1/e.json", labelmeFile("", "../old/e.jpg"));
  write("set/day2/e.json", labelmeFile("", "../old/e.jpg"));
  write("set/f.json", R"({"shapes": [)");
  write("set/notes.json", R"({"categories": []})");
  const Truth truth = readTruth(folder / "set");
  CHECK(originsFor(truth, {{"day1/a.jpg"},
                           {"day2/a.jpg"},
                           {"day2/b.jpg"},
                           {"c.jpg"},
                           {"d.png"},
                           {"day1/e.jpg"},
                           {"day2/e.jpg"},
                           {"f.jpg"}}) == "- | a.json | b.JSON | copy of c.json | d.json | e.json | e.json | f.json");
  CHECK(mentions(truth.images.back().labels.at(0).problem, "JSON"));
}

TEST_CASE_FIXTURE(LabelFiles, "a YOLO file counts before the labelme file of its image, and a note says so") {
  write("a.json", labelmeFile(labelmeShape("rectangle", "[[1, 2], [3, 4]]")));
  write("a.txt", "0 0.125 0.4 0.15 0.4\n");
  const Truth truth = readTruth(folder.path());
  CHECK(summary(truth) == "a: 10,20,30,40");
  CHECK(allOf(truth.notes).starts_with("1 labelme file passed over"));
}
