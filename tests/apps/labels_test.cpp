#include <fmt/core.h>

#include "apps/labels/pairing.hpp"
#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::labels;
using namespace fragsight::test;

namespace {

/// Every picture here is this large.
const cv::Size kSize(200, 100);

/// Such as "a.jpg: 10,20,30,40 | b.jpg:". An ignored box ends in ?, a crowd in *, and an unreadable one is !.
std::string summary(const Truth& truth) {
  std::string text;
  for (const ImageLabels& image : truth.images) {
    if (image.stray) continue;
    text += (text.empty() ? "" : " | ") + image.name + ":";
    for (const Label& label : placeOn(image, kSize)) {
      const auto [x, y, width, height] = std::array{label.box.x, label.box.y, label.box.width, label.box.height};
      const char* mark = std::array{"", "?", "*"}.at(static_cast<int>(label.role));
      text += label.problem.empty() ? fmt::format(" {:g},{:g},{:g},{:g}{}", x, y, width, height, mark) : " !";
    }
  }
  return text;
}

struct Files {
  void write(const std::string& name, const std::string& text) const { writeText(folder / name, text); }

  [[nodiscard]] Truth read(const std::string& name, const std::string& text) const {
    write(name, text);
    return readTruth(folder / name);
  }
  [[nodiscard]] std::string csv(const std::string& text) const { return summary(read("boxes.csv", text)); }

  void checkRefused(const std::string& name, const std::string& text, std::initializer_list<std::string> words) const {
    checkError([&] { (void)read(name, text); }, ErrorKind::File, words);
  }

  TemporaryFolder folder;
};

std::string chosen(Truth truth, const ClassChoice& choice) {
  keepClasses(truth, choice);
  return summary(truth);
}

std::string vocObject(const std::string& inside) {
  return "<object><name>cat</name>" + inside +
         "<bndbox><xmin>11</xmin><ymin>21</ymin><xmax>40</xmax><ymax> 60.0 </ymax></bndbox></object>";
}

/// For each file the name that it is paired with or "-", then the unpaired names.
std::string paired(const std::vector<std::string>& names, const std::vector<ImageFile>& files) {
  std::vector<ImageLabels> images;
  images.reserve(names.size());
  for (const std::string& name : names) images.push_back({name, "labels"});
  const Pairing pairing = pairImages(images, files);
  std::string text;
  for (const ImageLabels* image : pairing.labelsOf) text += (image != nullptr ? image->name : "-") + ' ';
  for (const ImageLabels* image : pairing.unpaired) text += '+' + image->name;
  return text;
}

}  // namespace

TEST_CASE_FIXTURE(Files, "a table gives the same boxes however it was saved") {
  for (const std::string text : {
           "image,x,y,width,height\na.jpg,10.5,20,30,40\nb.jpg,,,,\n",
           "\xEF\xBB\xBFImage,X,Y,Width (px),Height (px)\r\n\r\na.jpg,10.5,20,30,40\r\n,,,,\r\nb.jpg",
           "image,x,y,w,h\ra.jpg,10.5,20,30,40\rb.jpg,NA,NA,NA,NA\r",
           "sep=;\nMy boxes, May;;;\n\nFile name;Left;Top;Right;Bottom\na.jpg;10,5;20;40,5;60\nb.jpg;;;;\n",
           "path\tx1\ty1\tx2\ty2\na.jpg\t10,5\t20\t40,5\t60\nb.jpg\n",
           "file,x0,y0,x1,y1\na.jpg,40.5,60,10.5,20\nfile,x0,y0,x1,y1\n# checked\nb.jpg\n",
           "\"image\", \"x\",y,w,h,note\n\"a.jpg\", \"10,5\", 20, 30, 40,\"a \"\"b\"\",\nc\"\nb.jpg\n",
           "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,400,200,cat,21,40,81,120\nb.jpg,400,200\n",
           "filename,xmin,ymin,xmax,ymax,width,height\na.jpg,10.5,20,40.5,60,30,40\nb.jpg\n",
           "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name\ncat,10.5,20,30,40,a.jpg\n,,,,,b.jpg\n",
           "image,x (%),y (%),width (%),height [percent]\na.jpg,5.25,20,15,40\nb.jpg\n",
           "ImageID,Source,LabelName,XMin,XMax,YMin,YMax\na.jpg,xclick,/m/01,0.0525,0.2025,0.2,0.6\nb.jpg,xclick\n",
           "image_id,width,height,x,y,w,h,source\na.jpg,200,100,10.5,20,30,40,farm\nb.jpg,200,100,,,,,farm\n",
           "image,x_center,y_center,w,h\na.jpg,0.1275,0.4,0.15,0.4\nb.jpg\n",
       }) {
    INFO(text);
    CHECK(csv(text) == "a.jpg: 10.5,20,30,40 | b.jpg:");
  }
}

TEST_CASE_FIXTURE(Files, "fragsight's own table comes back as truth") {
  CHECK(csv("source,frame,image_width,image_height,x,y,width,height,score,error\n"
            "'=a.jpg,0,200,100,1,2,3,4,0.5,\nb.jpg,0,200,100,,,,,,\nc.jpg,,,,,,,,,the file is empty\n"
            "v.mp4,0,200,100,1,1,1,1,1,\nv.mp4,1,200,100,2,2,2,2,1,\n") ==
        "=a.jpg: 1,2,3,4 | b.jpg: | v.mp4: 1,1,1,1 | v.mp4: 2,2,2,2");
}

TEST_CASE_FIXTURE(Files, "a table's flags, spellings and bad rows") {
  const Truth truth = read("boxes.csv",
                           "image,x,y,width,height,ignore,iscrowd\nd/a.jpg,1,2,3,4,TRUE\n.\\d\\a.jpg,1,2,3,4,0,1\n"
                           "d/a.jpg,1,two,3,4\nd/a.jpg,1,2,3,4,perhaps\nd/a.jpg,1,5,2,5,3,5,4,5\nd/a.jpg,nan,2,3,4\n");
  CHECK(summary(truth) == "d/a.jpg: 1,2,3,4? ! ! ! ! 1,2,3,4*");
  CHECK(truth.images[0].labels[1].origin.ends_with("boxes.csv, line 4"));
  CHECK(truth.images[0].labels[1].problem == "its y is 'two', not a number");
}

TEST_CASE_FIXTURE(Files, "a table's unit is that of most of its numbers, and the odd row is named") {
  const Truth typo = read("t.csv", "image,left,top,w,h\na,0.1,0.2,0.3,0.4\na,0.1,2,0.3,0.4\n");
  CHECK(summary(typo) == "a: 20,20,60,40 !");
  CHECK(typo.images[0].labels[1].problem.starts_with("it has the number 2,"));
  CHECK(typo.notes.empty());
  CHECK(csv("image,x,y,w,h\na,10,20,30,40\na,0,0,30,40\na,0.1,0.2,0.3,0.4\n") == "a: 10,20,30,40 0,0,30,40 !");
  CHECK(csv("image,x %,y %,w %,h %\na,1,1,1.5,1\na,1,1,250,1\n") == "a: 2,1,3,1 !");
  checkRefused("t.csv", "image,x (%),y (%),w,h\n", {"line 1", "%"});
  CHECK(read("t.csv", "image,x,y,w,h\na,0.1,0.2,0.3,0.4\n").notes.at(0).find("top-left") != std::string::npos);
  CHECK(read("t.csv", "image,x,y,w,h\na,10,20,30,40\n").notes.empty());
}

TEST_CASE_FIXTURE(Files, "thousands are told from fractions by the other numbers, or refused") {
  CHECK(csv("image;x;y;w;h\na;1.234;2,5;1.234,5;1 000\n") == "a: 1234,2.5,1234.5,1000");
  CHECK(csv("image;x;y;w;h\na;1,234;2,5;3;4\n") == "a: 1.234,2.5,3,4");
  CHECK(csv("image,x,y,w,h\na,\"1,234\",2.5,3,4\n") == "a: 1234,2.5,3,4");
  CHECK(csv("image,x,y,w,h\na,1.234,2,3,4\n") == "a: 1.234,2,3,4");
  checkRefused("t.csv", "image;x;y;w;h\na;1.234;2;3;4\n", {"line 2", "'1.234'", "thousands"});
  checkRefused("t.csv", "image,x,y,w,h\na,\"1,234\",2,3,4\n", {"line 2", "'1,234'"});
}

TEST_CASE_FIXTURE(Files, "a file that cannot be understood is refused with the cause") {
  checkRefused("t.csv", "\n", {"t.csv", "empty"});
  checkRefused("t.csv", "a.jpg,1,2,3,4\n", {"no header", "xmin"});
  checkRefused("t.csv", "image,x,y,w,h,x\n", {"two columns", "'x'"});
  checkRefused("t.csv", "image,x,y,w,h\n\"a,1,2,3,4\nb,1,2,3,4\n", {"line 2", "never closed"});
  checkRefused("t.csv", "image,x,y,w,h\na,1,2,3,4\n,1,2,3,4\n", {"line 3", "no image"});
  checkRefused("t.csv", std::string("\xFF\xFEi\0m\0", 6), {"UTF-8"});
  checkRefused("t.json", R"({"images": [)", {"t.json", "JSON"});
  checkRefused("t.json", R"([{"image_id": 1}])", {"not a COCO data set"});
  checkRefused("t.json", R"({"images": [{"id": 1}], "annotations": []})", {"file_name"});
  checkRefused("t.xml", "<annotations/>", {"not Pascal VOC"});
  checkRefused("t.xml", "<annotation>\n<object>", {"line 2", "damaged"});
  write("set/_annotations.coco.json", "{}");
  checkError([&] { readTruth(folder / "set"); }, ErrorKind::File, {"_annotations.coco.json"});
}

TEST_CASE_FIXTURE(Files, "COCO, and the choice of a class") {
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

TEST_CASE_FIXTURE(Files, "VOC counts from 1 and includes both corners") {
  write("Annotations/a.xml", "<?xml version=\"1.0\"?>\r\n<annotation><filename>old.jpg</filename>" +
                                 vocObject("<part><bndbox><xmin>1</xmin></bndbox></part>") +
                                 vocObject("<difficult>1</difficult>") + "<object/></annotation>");
  write("Annotations/b.XML", "<annotation><size><width>0</width><height>0</height></size></annotation>");
  write("Annotations/._a.xml", "junk");
  write("labels/a.txt", "0 0.5 0.5 1 1\n");
  write("project.xml", "<project/>");
  const Truth truth = readTruth(folder.path());
  CHECK(summary(truth) == "Annotations/a: 10,20,30,40 10,20,30,40? ! | Annotations/b:");
  const std::array<ImageFile, 2> files{{{"JPEGImages/b.jpg"}, {"JPEGImages/old.jpg"}}};
  CHECK(pairImages(truth.images, files).labelsOf == std::vector{&truth.images[1], truth.images.data()});
}

TEST_CASE_FIXTURE(Files, "YOLO boxes, scores and polygons, with the names of their classes") {
  write("labels/a.txt", "0 0.125 0.4 0.15 0.4\r\n\r\n1\t0.125  0.4 0.15 0.4 -3.2\r\n0 0.05 0.2 0.2 0.3 0.1 0.6\r\n");
  write("labels/b.txt", "");
  write("labels/c.txt", "0 25 40 30 40\n0 0.5 0.5\n");
  write("labels/README.txt", "Exported on Monday\n");
  const auto check = [&](const std::string& name) {
    CHECK(chosen(readTruth(folder / "labels"), {{name}}) == "a: 10,20,30,40 10,20,30,40 | b: | c: ! !");
  };
  check("0");
  for (const char* yaml : {"nc: 2\nnames: ['no entry', dog]\n", "names:\n  0: no entry # red\n  1: dog\nnc: 2\n",
                           "names:\n- \"no entry\"\n- dog\n", "names: {1: dog, 0: no entry}"}) {
    write("data.yaml", yaml);
    check("no entry");
  }
  write("labels/classes.txt", "cat\r\ndog\r\n");
  check("cat");
  CHECK(summary(readTruth(folder / "labels/a.txt")) == "a: 10,20,30,40 10,20,30,40 10,20,30,40");

  write("pose/data.yaml", "kpt_shape: [1, 2]\n");
  CHECK(summary(read("pose/a.txt", "0 0.125 0.4 0.15 0.4 0.9 0.9\n")) == "a: 10,20,30,40");
}

TEST_CASE_FIXTURE(Files, "more numbers after a YOLO box are never silently taken for a polygon") {
  const std::string box = "0 0.125 0.4 0.15 0.4 ";
  const auto problemOf = [&](const char* rest) { return read("a.txt", box + rest).images.at(0).labels.at(0).problem; };
  CHECK(problemOf("0.9 1").find("track's id") != std::string::npos);
  CHECK(problemOf("0.9 17").find("track's id") != std::string::npos);
  CHECK(problemOf("0.1 0.3 2").find("kpt_shape") != std::string::npos);
  CHECK(problemOf("0.1 0.3 2 0 0 0").find("kpt_shape") != std::string::npos);
  const Truth doubtful = read("a.txt", box + "0.1 0.3 0.2 0.5\n" + box + "0.1 0.3 0.2 0.5\n");
  REQUIRE(doubtful.notes.size() == 1);
  CHECK(doubtful.notes[0].starts_with("2 lines read as polygons"));

  write("classes.txt", "cat\n");
  write("data.yaml", "kpt_shape: [2, 2]\n");
  const Truth posed = readTruth(folder / "a.txt");
  CHECK(chosen(posed, {{"cat"}}) == "a: 10,20,30,40 10,20,30,40");
  CHECK(posed.notes.empty());
}

TEST_CASE_FIXTURE(Files, "linked folders of labels are read, and loops end") {
  write("labels/a.txt", "");
  write("elsewhere/b.txt", "0 0.125 0.4 0.15 0.4\n");
  std::filesystem::create_directory_symlink("../elsewhere", folder / "labels/more");
  std::filesystem::create_directory_symlink("../labels", folder / "elsewhere/back");
  std::filesystem::create_symlink("self", folder / "labels/self");
  CHECK(summary(readTruth(folder / "labels")) == "a: | more/b: 10,20,30,40");
}

TEST_CASE("doubtful pairs are noted") {
  const auto noteOn = [](const char* name, const char* origin, const char* file) {
    const Pairing pairing = pairImages(std::array{ImageLabels{name, origin}}, std::array{ImageFile{file}});
    return pairing.notes.empty() ? "" : pairing.notes[0];
  };
  CHECK(noteOn("train/1.jpg", "t.csv", "val/1.jpg").starts_with("the folders differ"));
  CHECK(noteOn("train/cats/1.jpg", "t.csv", "val/cats/1.jpg").starts_with("the folders differ"));
  CHECK(noteOn("1", "set/labels/train/1.txt", "set/images/val/1.jpg").starts_with("the folders differ"));
  CHECK(noteOn("1", "drawn/1.txt", "val/1.jpg").empty());
  CHECK(noteOn("C:/me/val/1.jpg", "t.csv", "set/val/images/1.jpg").empty());
  CHECK(noteOn("caf\xE9.jpg", "t.csv", "caf\u00E9.jpg").ends_with("save as CSV UTF-8"));
  CHECK(noteOn("gone.jpg", "t.csv", "a.jpg").empty());
}

TEST_CASE("boxes follow a resized image, and not a turned one") {
  const ImageLabels image{.name = "a", .origin = {}, .recordedSize = {400, 300}, .labels = {{"1", {40, 30, 80, 60}}}};
  CHECK(placeOn(image, {200, 150})[0].box == cv::Rect2d(20, 15, 40, 30));
  CHECK(placeOn(image, {200, 150})[0].problem.empty());
  CHECK(placeOn(image, {300, 400})[0].problem.find("EXIF") != std::string::npos);
  CHECK(placeOn(image, {400, 400})[0].problem == "it was drawn on a 400x300 image, and this one is 400x400");
}

TEST_CASE("labels find their images") {
  CHECK(paired({"C:\\Users\\me\\Photos\\A.JPG", "b.png", "c", "gone.jpg"},
               {{"in/a.jpg"}, {"in/b.jpg"}, {"in/c.png"}, {"in/d.jpg"}}) ==
        "C:\\Users\\me\\Photos\\A.JPG b.png c - +gone.jpg");
  CHECK(paired({"x/a.jpg", "a.jpg", "y/a.jpg"}, {{"in/a.jpg"}, {"in/x/a.jpg"}, {"in/y/a.jpg"}}) ==
        "a.jpg x/a.jpg y/a.jpg ");
  CHECK(paired({"train/labels/a", "val/labels/a"}, {{"set/val/images/a.jpg"}}) == "val/labels/a +train/labels/a");
  CHECK(paired({"x/1.jpg", "y/2.jpg"}, {{"x/1.jpg"}, {"x/2.jpg"}}) == "x/1.jpg - +y/2.jpg");
  CHECK(paired({"p/in/1", "q/in/1", "r/in/1"}, {{"r/in/1.jpg"}}) == "r/in/1 +p/in/1+q/in/1");
  CHECK(paired({"p/in/1", "q/in/1", "r/in/1"}, {{"q/in/1.jpg"}, {"r/in/1.jpg"}}) == "q/in/1 r/in/1 +p/in/1");
  CHECK(paired({"a.jpg", "a.png"}, {{"a.png"}, {"a.jpg"}}) == "a.png a.jpg ");
  CHECK(paired({"a.jpg", "A.jpg"}, {{"A.jpg"}, {"a.jpg"}}) == "A.jpg a.jpg ");
  CHECK(paired({"caf\\xE9.jpg", "v.mp4"}, {{"in/caf\xE9.jpg"}, {"in/v.jpg"}}) == "caf\\xE9.jpg - +v.mp4");
  CHECK(paired({"cafe\u0301.jpg"}, {{"caf\u00E9.jpg"}, {"cafe.jpg"}}) == "cafe\u0301.jpg - ");
  CHECK(paired({"\u00E4.jpg", "\u00F6.jpg"}, {{"\u00F6.jpg"}, {"\u00E4.jpg"}}) == "\u00F6.jpg \u00E4.jpg ");
  CHECK(paired({"shot.1", "shot.2"}, {{"shot.2.jpg"}}) == "shot.2 +shot.1");
  CHECK(paired({"v.mp4", "a.jpg"}, {{"v.mp4", 0}, {"v.mp4", 1}, {"a.jpg", 2}}) == "v.mp4 - a.jpg ");
  checkError([] { paired({"a.jpg"}, {{"x/a.jpg"}, {"y/a.jpg"}}); }, ErrorKind::File, {"x/a.jpg", "y/a.jpg"});
  checkError([] { paired({"x/a.jpg", "y/a.jpg"}, {{"z/a.jpg"}}); }, ErrorKind::File, {"both", "z/a.jpg"});
}
