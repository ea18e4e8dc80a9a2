#include "tests/labels/label_files.hpp"

using namespace fragsight;
using namespace fragsight::labels;
using namespace fragsight::test;

TEST_CASE_FIXTURE(LabelFiles, "a file that cannot be understood is refused with the cause") {
  checkRefused("t.csv", "\n", {"t.csv", "empty"});
  checkRefused("t.csv", "a.jpg,1,2,3,4\n", {"no header", "xmin"});
  checkRefused("t.csv", "image,x,y,w,h,x\n", {"two columns", "'x'"});
  checkRefused("t.csv", "image,x,y,w,h\n\"a,1,2,3,4\nb,1,2,3,4\n", {"line 2", "never closed"});
  checkRefused("t.csv", "image,x,y,w,h\na,1,2,3,4\n,1,2,3,4\n", {"line 3", "no image"});
  checkRefused("t.csv", std::string("\xFF\xFEi\0m\0", 6), {"UTF-8"});
  checkRefused("t.json", R"({"images": [)", {"t.json", "JSON"});
  checkRefused("t.json", R"([{"image_id": 1}])", {"not a COCO data set"});
  checkRefused("t.json", R"({"images": [{"id": 1}], "annotations": []})", {"file_name"});
  checkRefused("t.xml", "<project/>", {"not Pascal VOC", "CVAT"});
  checkRefused("t.xml", "<annotation>\n<object>", {"line 2", "damaged"});
  write("set/_annotations.coco.json", "{}");
  checkError([&] { readTruth(folder / "set"); }, ErrorKind::File, {"_annotations.coco.json"});
}

TEST_CASE_FIXTURE(LabelFiles, "linked folders of labels are read, and loops end") {
  write("labels/a.txt", "");
  write("elsewhere/b.txt", "0 0.125 0.4 0.15 0.4\n");
  std::filesystem::create_directory_symlink("../elsewhere", folder / "labels/more");
  std::filesystem::create_directory_symlink("../labels", folder / "elsewhere/back");
  std::filesystem::create_symlink("self", folder / "labels/self");
  CHECK(summary(readTruth(folder / "labels")) == "a: | more/b: 10,20,30,40");
}

TEST_CASE("boxes follow a resized image, and not a turned one") {
  ImageLabels image{.name = "a", .origin = {}, .recordedSize = {400, 300}};
  image.labels.emplace_back("1").box = {40, 30, 80, 60};
  CHECK(placeOn(image, {200, 150})[0].box == cv::Rect2d(20, 15, 40, 30));
  CHECK(placeOn(image, {200, 150})[0].problem.empty());
  CHECK(placeOn(image, {300, 400})[0].problem.find("EXIF") != std::string::npos);
  CHECK(placeOn(image, {400, 400})[0].problem == "it was drawn on a 400x300 image, and this one is 400x400");
}

TEST_CASE_FIXTURE(LabelFiles, "a folder's refusal advises only a file that can be read") {
  write("set/a.json", R"({"info": 1})");
  write("set/b.csv", "name,age\n");
  const auto refusal = [&]() -> std::string {
    try {
      return summary(readTruth(folder / "set"));
    } catch (const Error& error) {
      return error.what();
    }
  };
  CHECK(mentions(refusal(), "a.json is JSON but not a COCO data set"));
  CHECK(!mentions(refusal(), "name the file itself"));
  write("set/c.csv", "image,x,y,w,h\na.jpg,1,2,3,4\n");
  CHECK(refusal().ends_with("name the file itself, such as " + folder / "set/c.csv"));
  checkRefused("t.json", R"([{"data": {"image": "a.jpg"}, "annotations": []}])", {"Label Studio", "COCO"});
  checkRefused("t.zip", "PK\3\4", {"unpack"});
}

TEST_CASE_FIXTURE(LabelFiles, "the classes that were kept are told as the labels spell them") {
  write("t.csv", "image,x,y,w,h,class,class_id,ignore\na,1,2,3,4,Cone,7\na,1,2,3,4,cone,7\na,1,2,3,4,dog,8,1\n");
  using Names = std::vector<std::string>;
  CHECK(GroundTruth::load(folder / "t.csv").classes() == Names{"Cone"});
  write("t.csv", readText(folder / "t.csv") + "a,1,2,3,4,barrel,9\n");
  CHECK(GroundTruth::load(folder / "t.csv", {.classes = {"7"}}).classes() == Names{"Cone"});
  CHECK(GroundTruth::load(folder / "t.csv", {.allClasses = true}).classes() == Names{"barrel", "Cone"});
  write("t.csv", "image,x,y,w,h\na,1,2,3,4\n");
  CHECK(GroundTruth::load(folder / "t.csv").classes().empty());
}
