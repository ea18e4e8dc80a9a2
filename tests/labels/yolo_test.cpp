#include "tests/labels/label_files.hpp"

using namespace fragsight;
using namespace fragsight::labels;
using namespace fragsight::test;

TEST_CASE_FIXTURE(LabelFiles, "YOLO boxes, scores and polygons, with the names of their classes") {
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

TEST_CASE_FIXTURE(LabelFiles, "more numbers after a YOLO box are never silently taken for a polygon") {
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

TEST_CASE_FIXTURE(LabelFiles, "a YOLO line gives the same box with a spreadsheet's separators") {
  for (const char* line :
       {"0,0.125,0.4,0.15,0.4", "0, 0.125, 0.4, 0.15, 0.4", "0;0,125;0,4;0,15;0,4", "0 0,125 0,4 0,15 0,4"})
    CHECK(summary(read("a.txt", line)) == "a: 10,20,30,40");
}

TEST_CASE_FIXTURE(LabelFiles, "backups and hidden files among YOLO labels are not read") {
  write("labels/a.txt", "0 0.125 0.4 0.15 0.4\n");
  write("labels/classes.txt", "cat\n");
  write("labels/a.txt.bak", "0 0.5 0.5 1 1\n");
  write("labels/classes.txt.bak", "dog\n");
  write("labels/.fragsight-written", "0 0.5 0.5 1 1\n");
  const Truth truth = readTruth(folder / "labels");
  CHECK(chosen(truth, {{"cat"}}) == "a: 10,20,30,40");
  CHECK(truth.files.size() == 2);
}

TEST_CASE_FIXTURE(LabelFiles, "the classes' names are found under any usual name, and for labels at any depth") {
  for (const std::string name : {"data.yaml", "Dataset.YML", "signs.yaml", "Classes.TXT"}) {
    INFO(name);
    write(name + ".d/labels/val/day/clip/a.txt", "1 0.125 0.4 0.15 0.4\n");
    write(name + ".d/hyp.yaml", "lr: [0.1\n");
    write(fmt::format("{0}.d/{0}", name), name == "Classes.TXT" ? "cat\ndog\n" : "names: [cat, dog]");
    const Truth truth = readTruth(folder / (name + ".d/labels"));
    CHECK(classesOf(truth) == std::vector<std::string>{"dog"});
    CHECK(truth.notes.empty());
  }
}

TEST_CASE_FIXTURE(LabelFiles, "names of classes that may be wrong are noted") {
  write("set/labels/a.txt", "1 0.125 0.4 0.15 0.4\n");
  const auto notesWith = [&](const std::string& name, const std::string& text) {
    write("set/" + name, text);
    return allOf(readTruth(folder / "set/labels").notes);
  };
  checkError([&] { chosen(readTruth(folder / "set/labels"), {{"dog"}}); }, ErrorKind::Argument,
             {"its number", "classes.txt"});
  CHECK(notesWith("one.yaml", "names: [cat, dog]").empty());
  CHECK(mentions(notesWith("two.yaml", "names: [dog, cat]"), "name different classes"));
  CHECK(mentions(notesWith("data.yaml", "nc: 2\nnames: [cat dog]"), "nc is 2, but it has 1 name"));
  CHECK(mentions(notesWith("data.yaml", "nc: 2\nnames: [cat, dog"), "data.yaml, line 2"));
  CHECK(chosen(readTruth(folder / "set/labels"), {{"1"}}) == "a: 10,20,30,40");
  CHECK(mentions(notesWith("classes.txt", "cat\n\ndog\n"), "'dog' is 2"));
}
