#include <fcntl.h>

#include "tests/support/batch.hpp"
#include "toolkit/outputs/output_files.hpp"

using namespace fragsight;
using namespace fragsight::test;
using batch::ResultFormat;

namespace {

const std::string kRow = " 0.187500 0.325000 0.250000 0.250000\n";

struct Yolo : Batch {
  Yolo() {
    settings.format = ResultFormat::Yolo;
    addShade("in/a.png", 7);
    addShade("in/b.png", 0);
  }
  [[nodiscard]] Files labels() const { return filesIn(settings.output); }
};

}  // namespace

TEST_CASE_FIXTURE(Shell, "a user's own file that -o names is kept as a backup, and our own is simply replaced") {
  writeText(folder / "r.csv", "mine");
  const Outcome outcome = run("detect a.png --model m -o r.csv");
  CHECK(outcome.status == 0);
  CHECK(holds(outcome.err, "kept as r.csv.bak"));
  CHECK(readText(folder / "r.csv.bak") == "mine");
  CHECK(run("detect a.png --model m --threshold -9 -o r.csv").err.empty());
  writeText(folder / "r.csv", "mine again");
  fs::create_symlink("r.csv", folder / "link.csv");
  CHECK(run("detect a.png --model m -o link.csv").status == 0);
  CHECK(readText(folder / "r.csv.bak") == "mine");
  CHECK(readText(folder / "r.csv.bak2") == "mine again");
  CHECK(fs::is_symlink(folder / "link.csv"));
}

TEST_CASE_FIXTURE(Shell, "so is a plot") {
  writeText(folder / "r.jsonl", run("detect a.png --model m --threshold -9").out);
  writeText(folder / "boxes.csv", "image,x,y,width,height\na.png,5,5,20,30\n");
  writeText(folder / "plot.png", "mine");
  for (int time = 0; time < 2; ++time) CHECK(run("eval r.jsonl --boxes boxes.csv --plot plot.png").status == 0);
  CHECK(readText(folder / "plot.png.bak") == "mine");
  CHECK_FALSE(fs::exists(folder / "plot.png.bak2"));
}

TEST_CASE_FIXTURE(Shell, "a photograph in a folder of drawings is read, and never replaced") {
  addPicture("photos/b.png");
  CHECK(run("detect a.png --model m --draw photos/2025").status == 0);
  writeText(folder / "photos/2025/.fragsight-output", "");
  addPicture("photos/2025/holiday.png");
  const Outcome read = run("detect photos --model m");
  CHECK(read.sources() == std::vector<std::string>{"photos/2025/holiday.png", "photos/b.png"});
  CHECK(holds(read.err, "1 file written by fragsight"));

  const std::string holiday = readText(folder / "photos/2025/holiday.png");
  addPicture("other/holiday.png");
  const std::string draw = "detect other --model m --threshold -9 --draw photos/2025";
  // Version 0.1.0 kept no list, so in its folders a drawing must go ahead.
  CHECK(holds(run(draw).err, "holiday.png.bak"));
  fs::rename(folder / "photos/2025/holiday.png.bak", folder / "photos/2025/holiday.png");
  fs::remove(folder / "photos/2025/.fragsight-output");
  CHECK(holds(run(draw).err, "kept in place"));
  CHECK(readText(folder / "photos/2025/holiday.png") == holiday);
}

TEST_CASE_FIXTURE(Batch, "a drawing that the user has changed stays, and the others are replaced") {
  for (const std::string& name : {std::string("1"), std::string("2"), std::string(251, 'n')})
    addShade("in/" + name + ".png", 10);
  settings.drawFolder = folder / "drawn";
  CHECK(run());
  const std::string first = readText(folder / "drawn/2.png");
  std::string changed = readText(folder / "drawn/1.png");
  ++changed[changed.size() / 2];
  writeText(folder / "drawn/1.png", changed);
  for (const char* name : {"in/1.png", "in/2.png"}) addShade(name, 90);
  CHECK(run());
  CHECK(readText(folder / "drawn/1.png") == changed);
  CHECK(readText(folder / "drawn/2.png") != first);
  CHECK(filesIn(folder / "drawn").size() == 3);
}

TEST_CASE_FIXTURE(Batch, "a run that finds another at work touches nothing") {
  addShade("in/1.png", 10);
  CHECK(run());
  const outputs::Descriptor other(settings.output, O_WRONLY);
  REQUIRE(other.tryLock());
  const auto state = [&] { return output() + readText(folder / ".out.journal") + readText(folder / ".out.resume"); };
  const std::string before = state();
  settings.drawFolder = folder / "drawn";
  checkError([&] { run(); }, ErrorKind::File, {"another run"});
  CHECK(state() == before);
  CHECK_FALSE(fs::exists(folder / "drawn"));
}

TEST_CASE("a list of written files is trusted only as far as it is sound, and a newer one is refused") {
  const TemporaryFolder folder;
  const auto write = [&](const char* bytes) {
    outputs::OutputFiles([](const std::string&) {}).write(folder / "f", bytes, outputs::IfForeign::Leave);
    return readText(folder / "f");
  };
  const std::string ledger = folder / outputs::kLedgerName;
  CHECK(write("1") == "1");
  writeText(ledger, readText(ledger) + "[\"cut sho");
  CHECK(write("2") == "2");
  CHECK(write("3") == "3");
  writeText(ledger, "junk\n");
  CHECK(write("4") == "3");
  writeText(ledger, "{\"format_version\":2}\n");
  checkError([&] { write("5"); }, ErrorKind::File, {"format version 2"});
}

TEST_CASE_FIXTURE(Yolo, "YOLO has a file for each image") {
  addShade("in/sub/a.png", 7, {10, 20});
  CHECK(run());
  CHECK(labels() == Files{{"a.txt", "0" + kRow},
                          {"b.txt", ""},
                          {"classes.txt", "thing\n"},
                          {"sub/a.txt", "0 0.625000 0.325000 0.750000 0.250000\n"}});
  settings.yoloScores = true;
  CHECK(run());
  CHECK(labels().at("a.txt").ends_with(" 0.250000 7\n"));
}

TEST_CASE_FIXTURE(Yolo, "pictures that would share a label file are refused by both names") {
  addShade("in/a.jpg", 7);
  checkError([&] { run(); }, ErrorKind::Argument, {"a.jpg", "a.png"});
  fs::rename(folder / "in/a.jpg", folder / "in/classes.jpg");
  checkError([&] { run(); }, ErrorKind::Argument, {"classes.jpg", "classes.txt"});
  CHECK_FALSE(fs::exists(settings.output));
}

TEST_CASE_FIXTURE(Yolo, "corrected labels and classes stay as they are, resumed or not") {
  CHECK(run());
  Files corrected{
      {"a.txt", ""}, {"b.txt", "0 .5 .5 .2 .4\r\n"}, {"classes.txt", "Thing\r\ncar\r\n"}, {"c.txt", "1 0 0 1 1"}};
  for (const auto& [name, bytes] : corrected) writeText(folder / ("out/" + name), bytes);
  for (const char* name : {"in/c.png", "in/d.png"}) addShade(name, 7);
  corrected["d.txt"] = "0" + kRow;
  for (const bool resume : {true, false}) {
    settings.resume = resume;
    CHECK(run());
    CHECK(labels() == corrected);
  }
}

TEST_CASE_FIXTURE(Yolo, "a second class joins the first, and each can be done again alone") {
  CHECK(run());
  settings.className = "cat";
  CHECK(run());
  const Files both{{"a.txt", "0" + kRow + "1" + kRow}, {"b.txt", ""}, {"classes.txt", "thing\ncat\n"}};
  CHECK(labels() == both);
  for (const char* name : {"thing", "cat"}) {
    settings.className = name;
    settings.resume = true;
    CHECK((run() && submitted == 0));
    settings.resume = false;
    CHECK((run() && labels() == both));
  }
  addShade("in/a.png", 0);
  CHECK(run());
  CHECK(labels().at("a.txt") == "0" + kRow);
}

TEST_CASE_FIXTURE(Yolo,
                  "a row that the user deletes stays deleted, though the file is then as an earlier run left it") {
  CHECK(run());
  settings.className = "cat";
  CHECK(run());
  for (const std::string& corrected : {"0" + kRow, std::string()}) {
    writeText(folder / "out/a.txt", corrected);
    CHECK(run());
    CHECK(labels() == Files{{"a.txt", corrected}, {"b.txt", ""}, {"classes.txt", "thing\ncat\n"}});
  }
}

TEST_CASE_FIXTURE(Yolo, "deleted files of two classes come back as they were, in whichever order the runs resume") {
  const auto runBoth = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) {
      settings.className = name;
      CHECK(run());
    }
    return labels();
  };
  settings.resume = true;
  const Files both = runBoth({"thing", "cat"});
  fs::remove(folder / "out/classes.txt");
  CHECK(runBoth({"cat", "thing"}) == both);
  fs::remove(folder / "out/a.txt");
  CHECK(runBoth({"thing", "cat"}) == both);
  for (const auto& [name, bytes] : both) fs::remove(folder / ("out/" + name));
  CHECK(runBoth({"cat"}).at("classes.txt") == "cat\n");
}

TEST_CASE_FIXTURE(Yolo, "a class that the user has renamed keeps its number") {
  CHECK(run());
  writeText(folder / "out/classes.txt", "gadget\ncar\n");
  for (int time = 0; time < 2; ++time) {
    CHECK(run());
    CHECK(labels() == Files{{"a.txt", "0" + kRow}, {"b.txt", ""}, {"classes.txt", "gadget\ncar\n"}});
  }
}

TEST_CASE_FIXTURE(Yolo, "labels for a data set take their numbers from its YAML") {
  writeText(folder / "set/data.yaml", "train: images\nnames: [car, thing]\n");
  settings.output = folder / "set/labels";
  CHECK(run());
  CHECK(labels() == Files{{"a.txt", "1" + kRow}, {"b.txt", ""}, {"classes.txt", "car\nthing\n"}});
}

TEST_CASE_FIXTURE(Yolo, "a new class joins a user's labels, which are backed up first") {
  writeText(folder / "out/classes.txt", "cat\r\ndog");
  writeText(folder / "out/a.txt", "1 .5 .5 .2 .4");
  CHECK(run());
  CHECK(labels() == Files{{"a.txt", "1 .5 .5 .2 .4\n2" + kRow},
                          {"a.txt.bak", "1 .5 .5 .2 .4"},
                          {"b.txt", ""},
                          {"classes.txt", "cat\ndog\nthing\n"},
                          {"classes.txt.bak", "cat\r\ndog"}});
}
