#include "tests/support/batch.hpp"
#include "toolkit/outputs/digest.hpp"

using namespace fragsight;
using namespace fragsight::test;
using batch::ResultFormat;

namespace {

constexpr std::array kFileFormats{ResultFormat::JsonLines, ResultFormat::Csv, ResultFormat::Coco, ResultFormat::Mot};

int countOf(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

}  // namespace

TEST_CASE_FIXTURE(Batch, "a resumed run does only what is left, and gives the unbroken run's bytes in every format") {
  for (int i = 0; i < 9; ++i) addShade(fmt::format("in/{}/caf\xE9 {}.png", i % 2, i), 10 + i);
  const auto results = [&] {
    return settings.format == ResultFormat::Yolo ? filesIn(settings.output) : Files{{"", output()}};
  };
  cv::RNG random(2);
  for (const ResultFormat format :
       {ResultFormat::JsonLines, ResultFormat::Csv, ResultFormat::Coco, ResultFormat::Mot, ResultFormat::Yolo}) {
    settings.format = format;
    settings.output = folder / fmt::format("out{}", static_cast<int>(format));
    settings.resume = true;
    CHECK(run());
    const Files unbroken = results();
    const bool yolo = format == ResultFormat::Yolo;
    const std::string hidden =
        yolo ? fmt::format("{}/.shard-0-of-1-{}", settings.output, outputs::Digest("thing").text())
             : folder / fmt::format(".out{}", static_cast<int>(format));
    const std::string journal = readText(hidden + ".journal");
    CHECK((run() && submitted == 0));
    for (int trial = 0; trial < 20; ++trial) {
      const std::string kept = journal.substr(0, trial == 0 ? journal.size() : random.next() % journal.size());
      if (yolo && kept.find("in/1/") == std::string::npos) fs::remove_all(settings.output + "/1");
      if (!yolo) writeText(settings.output, output().substr(0, random.next() % output().size()));
      unfinish(hidden, kept);
      CHECK(run());
      CHECK(results() == unbroken);
      CHECK(submitted == 9 - countOf(kept, "}\n"));
    }
    CHECK_FALSE(fs::exists(settings.output + ".bak"));
  }
}

TEST_CASE_FIXTURE(Batch, "inputs that are new, have changed or have failed are done in their places") {
  for (const ResultFormat format : kFileFormats) {
    fs::remove_all(folder / "in");
    for (int i = 1; i < 5; ++i) addShade(fmt::format("in/{}.png", i), i == 4 ? kRefusedAtSubmit : 10 + i);
    settings.format = format;
    settings.resume = false;
    CHECK_FALSE(run());
    settings.resume = true;
    CHECK((!run() && submitted == 1));
    addShade("in/0.png", 20);
    addShade("in/2.png", 21, {30, 30});
    addShade("in/4.png", 22, {30, 30});
    CHECK((run() && submitted == 3));
    const std::string resumed = output();
    settings.resume = false;
    CHECK((run() && output() == resumed));
  }
  CHECK_FALSE(fs::exists(folder / "out.bak"));
}

TEST_CASE_FIXTURE(Batch, "a change that keeps an input's size is noticed by its time") {
  addShade("in/1.png", 10);
  settings.resume = true;
  CHECK(run());
  fs::last_write_time(folder / "in/1.png", fs::last_write_time(folder / "in/1.png") - std::chrono::hours(1));
  CHECK((run() && submitted == 1));
}

TEST_CASE_FIXTURE(Batch, "labels and drawings that are missing are written again") {
  for (int i = 0; i < 4; ++i) addShade(fmt::format("in/{}.png", i), 10 + i);
  settings.format = ResultFormat::Yolo;
  settings.drawFolder = folder / "drawn";
  CHECK(run());
  const Files unbroken = filesIn(folder.path());
  settings.resume = true;
  for (const char* name : {"out/1.txt", "out/classes.txt", "drawn/3.png"}) fs::remove(folder / name);
  CHECK((run() && submitted == 2));
  CHECK(filesIn(folder.path()) == unbroken);
  fs::remove_all(folder / "drawn");
  CHECK((run() && submitted == 4));
  CHECK(filesIn(folder.path()) == unbroken);
}

TEST_CASE_FIXTURE(Batch, "a file that cannot be written fails its input alone, which a resumed run then does") {
  for (const char* name : {"in/a.png", "in/b/c.png", "in/d.png"}) addShade(name, 10);
  settings.drawFolder = folder / "drawn";
  writeText(folder / "drawn/b", "in the way");
  CHECK_FALSE(run());
  const std::vector<json> lines = jsonLines(output());
  REQUIRE(lines.size() == 3);
  CHECK(holds(lines[1].at("error"), "drawn/b"));
  CHECK(shadeOf(lines[2]) == 10);
  fs::remove(folder / "drawn/b");
  settings.resume = true;
  CHECK((run() && submitted == 1));
  CHECK(filesIn(folder / "drawn").size() == 3);
}

TEST_CASE_FIXTURE(Batch, "a run is not resumed with other options, models or inputs, and then loses nothing") {
  for (int i = 1; i < 4; ++i) addShade(fmt::format("in/{}.png", i), 10 + i);
  writeText(folder / "model", "one");
  settings.models = {folder / "model"};
  settings.identity = {{"--threshold", "1"}};
  settings.resume = true;
  CHECK(run());
  const std::string before = output();

  settings.identity.clear();
  checkError([&] { run(); }, ErrorKind::Argument, {R"(--threshold was "1")"});
  settings.identity = {{"--threshold", "1"}};
  writeText(folder / "model", "two");
  checkError([&] { run(); }, ErrorKind::Argument, {"checksum of the model"});
  writeText(folder / "model", "one");
  fs::rename(folder / "in/1.png", folder / "1.png");
  checkError([&] { run(); }, ErrorKind::Argument, {"1.png, which is not among the inputs"});
  CHECK(output() == before);
  fs::rename(folder / "1.png", folder / "in/1.png");

  writeText(folder / ".out.resume", R"({"format_version":3})");
  checkError([&] { run(); }, ErrorKind::File, {"format version 3", "update"});
  for (const char* name : {".out.resume", ".out.journal"}) fs::remove(folder / name);
  writeText(settings.output, "my notes\n");
  checkError([&] { run(); }, ErrorKind::File, {"does not hold"});
  CHECK(output() == "my notes\n");
}

TEST_CASE_FIXTURE(Batch, "results that the user has edited survive a resumed run as a backup") {
  for (const char* name : {"in/1.png", "in/2.png"}) addShade(name, 10);
  for (const ResultFormat format : kFileFormats) {
    settings.format = format;
    settings.resume = false;
    CHECK(run());
    const std::string unbroken = output();
    settings.resume = true;
    const std::size_t second = unbroken.find('\n') + 1;
    for (const std::string& edited : {std::string(unbroken).insert(second, "\n"), unbroken + "note",
                                      unbroken.substr(0, second), std::string("x")}) {
      writeText(settings.output, edited);
      CHECK((run() && submitted == 0 && output() == unbroken));
      CHECK(readText(folder / "out.bak") == edited);
      fs::remove(folder / "out.bak");
    }
    fs::remove(settings.output);
    CHECK((run() && submitted == 2));
  }
}

TEST_CASE_FIXTURE(Batch, "a stamp of format version 1 is resumed, and an edit below a blank line is kept") {
  for (const char* name : {"in/1.png", "in/2.png"}) addShade(name, 10);
  writeText(
      folder / ".out.resume",
      R"({"format_version":1,"settings":{"--max":"3","the checksum of the model or pipeline":"cbf29ce484222325"}})");
  const std::string first = fmt::format(R"({{"source":"{}"}}{})", folder / "in/1.png", '\n');
  writeText(settings.output, first + "\nmy edit\n");
  settings.identity = {{"--max", "3"}};
  settings.resume = true;
  CHECK((run() && submitted == 1));
  CHECK(output().starts_with(first));
  CHECK(readText(folder / "out.bak") == first + "\nmy edit\n");
  CHECK((run() && submitted == 0));
}
