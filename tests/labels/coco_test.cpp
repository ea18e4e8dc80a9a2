#include "tests/labels/label_files.hpp"

using namespace fragsight;
using namespace fragsight::labels;
using namespace fragsight::test;

namespace {

std::string cocoWith(const std::string& fields, const std::string& size = R"(, "width": 200, "height": 100)") {
  return R"({"images": [{"id": 1, "file_name": "a.jpg")" + size + R"(}], "annotations": [{"image_id": 1, )" + fields +
         "}]}";
}

std::string cocoMask(const std::string& counts, const std::string& size = "[100, 200]") {
  return R"("segmentation": {"size": )" + size + R"(, "counts": )" + counts + "}";
}

}  // namespace

TEST_CASE_FIXTURE(LabelFiles, "COCO, and the choice of a class") {
  const Truth truth = read("coco.json", R"({
    "images": [{"id": 7, "file_name": "a.jpg", "width": 200, "height": 100}, {"id": "b", "file_name": "b.jpg"}],
    "categories": [{"id": 1, "name": "Cat"}, {"id": 2, "name": "dog"}, {"id": 3, "name": "unused"}],
    "annotations": [{"id": 1, "image_id": 7, "category_id": 1, "bbox": [10, 20, "30", 40.5], "score": 0.3},
                    {"id": 2, "image_id": "7", "category_id": 1, "bbox": [0, 0, 90, 90], "iscrowd": 1},
                    {"id": 3, "image_id": 7.0, "category_id": 2, "bbox": [1, 2, 3, 4], "iscrowd": false},
                    {"id": 4, "image_id": 7, "category_id": 2, "bbox": []}]})");
  CHECK(chosen(truth, {{"cat"}}) == "a.jpg: 10,20,30,40.5 0,0,90,90* | b.jpg:");
  CHECK(chosen(truth, {{"2"}}) == "a.jpg: 1,2,3,4 ! | b.jpg:");
  CHECK(chosen(truth, {{"CAT", "dog"}}) == summary(truth));
  CHECK(chosen(truth, {{}, true}) == summary(truth));
  Truth cats = truth;
  CHECK(keepClasses(cats, {{"cat"}}).ends_with("background: dog (2 boxes)"));
  checkError([&] { chosen(truth, {}); }, ErrorKind::Argument, {"cat (1 box), dog (2 boxes)", "--class"});
  checkError([&] { chosen(truth, {{"cow"}}); }, ErrorKind::Argument, {"'cow'", "cat", "dog"});
}

TEST_CASE_FIXTURE(LabelFiles, "a COCO object without a bbox has the box around its polygons") {
  for (const std::string box : {"", R"("bbox": [],)", R"("bbox": null,)", R"("bbox": [0, 0, 0, 0],)"}) {
    for (const std::string polygons :
         {"[[10, 30, 25, 20, 40, 60]]", "[10, 30, 25, 20, 40, 60]",
          "[[10, 20, 12, 20, 12, 22], [38, 58, 40, 58, 40, 60]]", "[[[10, 30], [25, 20], [40, 60]]]"}) {
      INFO(box, polygons);
      CHECK(summary(read("t.json", cocoWith(fmt::format(R"({}"segmentation": {})", box, polygons)))) ==
            "a.jpg: 10,20,30,40");
    }
  }
  CHECK(summary(read("t.json", cocoWith(R"("bbox": [1, 2, 3, 4], "segmentation": [[0, 0, 9, 0, 9, 9]])"))) ==
        "a.jpg: 1,2,3,4");
  CHECK(mentions(firstProblem("t.json", cocoWith(R"("segmentation": [[1, 2, 3], [4, 5, 6]])")), "not polygons"));
  CHECK(mentions(firstProblem("t.json", cocoWith(R"("segmentation": [])")), "neither"));
}

TEST_CASE_FIXTURE(LabelFiles, "a COCO object without a bbox has the box around its mask") {
  // Runs go down the columns: 1020 is column 10, row 20, and 3959 is column 39, row 59.
  CHECK(summary(read("t.json", cocoWith(cocoMask("[1020, 1, 2938, 1, 16040]")))) == "a.jpg: 10,20,30,40");
  CHECK(summary(read("t.json", cocoWith(cocoMask("[0, 20000]")))) == "a.jpg: 0,0,200,100");
  // pycocotools wrote these strings, and gives these boxes.
  CHECK(summary(read("t.json", cocoWith(cocoMask(R"("lo0X1l10005mNn0000[X2M`Z=")")))) == "a.jpg: 10,20,30,40");
  CHECK(summary(read("t.json", cocoWith(cocoMask(R"("RR1?_^b0")") + R"(, "iscrowd": 1)"))) == "a.jpg: 10,0,2,100*");
  CHECK(summary(read("t.json", cocoWith(cocoMask("[3, 1, 999999999996]", "[1000000, 1000000]"), ""))) ==
        "a.jpg: 0,3,1,1");
}

TEST_CASE_FIXTURE(LabelFiles, "a COCO mask that cannot be right is named") {
  for (const auto& [mask, cause] :
       std::vector<std::pair<std::string, std::string>>{{cocoMask("[20000]"), "empty"},
                                                        {cocoMask("[10, 10]"), "add up"},
                                                        {cocoMask("[10, 20000]"), "add up"},
                                                        {cocoMask("[-10, 20010]"), "add up"},
                                                        {cocoMask("[0, 1e300]"), "damaged"},
                                                        {cocoMask(R"("lo")"), "damaged"},
                                                        {cocoMask(R"("1 2")"), "damaged"},
                                                        {cocoMask('"' + std::string(99, 'o') + "0\""), "damaged"},
                                                        {cocoMask("[0, 20000]", "[200, 100]"), "[height, width]"},
                                                        {cocoMask("[0, 1]", "[1e12, 1e12]"), "size"}}) {
    INFO(mask);
    CHECK(mentions(firstProblem("t.json", cocoWith(mask)), cause));
  }
}

TEST_CASE_FIXTURE(LabelFiles, "CVAT's rotation in COCO turns a rectangle, and no other outline") {
  const auto turned = [&](const std::string& degrees, const std::string& segmentation = "[]") {
    return summary(read("t.json", cocoWith(R"("bbox": [60, 40, 80, 20], "segmentation": )" + segmentation +
                                           R"(, "attributes": {"rotation": )" + degrees + "}")));
  };
  CHECK(turned("0.0") == "a.jpg: 60,40,80,20");
  CHECK(turned("90") == "a.jpg: 90,10,20,80");
  CHECK(turned(R"("270")", "[[60, 40, 140, 40, 140, 60, 60, 60]]") == "a.jpg: 90,10,20,80");
  // The angle's cosine is 0.8 and its sine 0.6, so the sides are 64 + 12 and 48 + 16.
  CHECK(turned("-36.86989765") == "a.jpg: 62,18,76,64");
  CHECK(turned("90", "[[60, 50, 100, 40, 140, 60]]") == "a.jpg: 60,40,80,20");
}
