#include "tests/support/batch.hpp"
#include "apps/batch/memory_budget.hpp"
#include "apps/batch/progress.hpp"
#include "apps/batch/thread_pool.hpp"

using namespace fragsight;
using namespace fragsight::test;
using batch::ResultFormat;

TEST_CASE_FIXTURE(Batch, "lines keep the inputs' order and their own results, however the work is spread") {
  cv::RNG random(1);
  std::vector<int> shades;
  for (int i = 0; i < 120; ++i) {
    shades.push_back(random.next() % 7 == 0 ? -1 : static_cast<int>(200 + random.next() % 20));
    const int side = random.next() % 10 == 0 ? 500 : 20;
    shades.back() < 0 ? writeText(folder / fmt::format("in/{}.png", i), "text")
                      : addShade(fmt::format("in/{}.png", i), shades.back(), {side, side});
  }
  for (const int threads : {1, 3, 16}) {
    settings.threads = pipeline.depth = threads;
    CHECK_FALSE(run());
    const std::vector<json> lines = jsonLines(output());
    REQUIRE(lines.size() == shades.size());
    for (int i = 0; i < 120; ++i) {
      CHECK(lines[i].at("source") == folder / fmt::format("in/{}.png", i));
      const bool refused = shades[i] < 0 || shades[i] == kRefusedAtSubmit || shades[i] == kRefusedAtCollect;
      CHECK(lines[i].value("shade", -1) == (refused ? -1 : shades[i]));
    }
  }
}

TEST_CASE_FIXTURE(Batch, "a frame that the pipeline refuses fails alone, and a failing device ends the run") {
  for (int i = 0; const int shade : {10, kRefusedAtSubmit, 20, kRefusedAtCollect, 30, kBreaksDevice, 40})
    addShade(fmt::format("in/{}.png", i++), shade);
  pipeline.depth = 1;
  CHECK_FALSE(run());
  const std::vector<json> lines = jsonLines(output());
  REQUIRE(lines.size() == 5);
  CHECK(lines[1].at("error") == "refused at submit");
  CHECK(lines[3].at("error") == "refused at collect");
  CHECK(lines[4].at("shade") == 30);
  settings.format = ResultFormat::Coco;
  CHECK_FALSE(run());
  CHECK(json::parse(output()).at("images").size() == 3);
}

TEST_CASE_FIXTURE(Batch, "shards share out every input once, and keep their drawings apart") {
  for (int i = 0; i < 7; ++i) addShade(fmt::format("in/{}.png", i), 10 + i);
  settings.inputs.push_back(folder / "in/0.png");
  settings.drawFolder = folder / "drawn";
  const auto shadesIn = [&](int index, int count) {
    settings.shard = {index, count};
    CHECK(run());
    std::vector<int> shades;
    for (const json& line : jsonLines(output())) shades.push_back(line.at("shade"));
    return shades;
  };
  CHECK(shadesIn(0, 3) == std::vector{10, 13, 16});
  CHECK(shadesIn(1, 3) == std::vector{11, 14, 10});
  CHECK(shadesIn(2, 3) == std::vector{12, 15});
  CHECK(shadesIn(9, 10).empty());
  CHECK(filesIn(folder / "drawn").size() == 8);
}

TEST_CASE_FIXTURE(Batch, "a list gives the same however it was saved") {
  for (const char* name : {"a.png", "b c.png", " d.png "}) addShade(name, 10);
  const std::string a = folder / "a.png";
  const std::string b = folder / "b c.png";
  settings.inputs = {a, b};
  run();
  const std::string expected = output();
  settings.inputs.clear();
  settings.list = folder / "list";
  for (const char* form : {"{}\n{}\n", "{}\n{}", "{}\r\n{}\r\n", "{}\r{}\r", "\xEF\xBB\xBF{}\n{}\n",
                           "\n{}\n\n  \n{}\n\n", "\"{}\"\n'{}'\n", " {}\t\n{}  \n"}) {
    writeText(*settings.list, fmt::format(fmt::runtime(form), a, b));
    CHECK(run());
    CHECK(output() == expected);
  }
  writeText(*settings.list, a + '\0' + b + '\0');
  CHECK((run() && output() == expected));
  writeText(*settings.list, folder / " d.png \n");
  CHECK(run());

  settings.output = *settings.list;
  checkError([&] { run(); }, ErrorKind::File, {"is an input"});
  writeText(*settings.list,
            "\xFF\xFE"
            "a");
  checkError([&] { run(); }, ErrorKind::File, {"UTF-16"});
  writeText(*settings.list, "\n");
  checkError([&] { run(); }, ErrorKind::Argument, {"no input"});
}

TEST_CASE_FIXTURE(Batch, "a sequence's stride counts across its images, and its state starts once") {
  for (int i = 0; i < 7; ++i) addShade(fmt::format("in/{}.png", i), 10 + i);
  int starts = 0;
  pipeline.start = [&](const cv::Mat&) { ++starts; };
  settings.stride = 3;
  settings.frames = 2;
  pipeline.sequence = batch::Sequence::AllInputs;
  CHECK(run());
  const std::vector<json> lines = jsonLines(output());
  REQUIRE(lines.size() == 2);
  CHECK((lines[1].at("frame") == 3 && lines[1].at("shade") == 13));
  CHECK(std::exchange(starts, 0) == 1);
  pipeline.sequence = batch::Sequence::EachInput;
  CHECK(run());
  CHECK(starts == 7);
}

TEST_CASE_FIXTURE(Batch, "a resumed run does only what is left, and gives the unbroken run's bytes in every format") {
  for (int i = 0; i < 9; ++i)
    addShade(fmt::format("in/{}/caf\xE9 {}.png", i % 2, i), i == 6 ? kRefusedAtSubmit : 10 + i);
  const auto results = [&] {
    return settings.format == ResultFormat::Yolo ? filesIn(settings.output) : Files{{"", output()}};
  };
  cv::RNG random(2);
  for (const ResultFormat format :
       {ResultFormat::JsonLines, ResultFormat::Csv, ResultFormat::Coco, ResultFormat::Mot, ResultFormat::Yolo}) {
    settings.format = format;
    settings.output = folder / fmt::format("out{}", static_cast<int>(format));
    settings.resume = true;
    CHECK_FALSE(run());
    const Files unbroken = results();
    const bool yolo = format == ResultFormat::Yolo;
    const std::string hidden =
        yolo ? settings.output + "/.shard-0-of-1" : folder / fmt::format(".out{}", static_cast<int>(format));
    const std::string journal = format == ResultFormat::JsonLines ? settings.output : hidden + ".lines";
    const std::string lines = readText(journal);
    json stamp = json::parse(readText(hidden + ".resume"));
    CHECK_FALSE(run());
    CHECK(submitted == 0);
    stamp.erase("finished");
    for (int trial = 0; trial < 20; ++trial) {
      const std::string kept = lines.substr(0, trial == 0 ? lines.size() : random.next() % lines.size());
      if (yolo && kept.find("in/1/") == std::string::npos) fs::remove_all(settings.output + "/1");
      if (!yolo) writeText(settings.output, output().substr(0, random.next() % output().size()));
      writeText(journal, kept);
      writeText(hidden + ".resume", stamp.dump());
      CHECK_FALSE(run());
      CHECK(results() == unbroken);
      CHECK(submitted == 9 - std::ranges::count(kept, '\n'));
    }
  }
}

TEST_CASE_FIXTURE(Batch, "a run is not resumed with other options, models or inputs, and then loses nothing") {
  for (int i = 1; i < 4; ++i) addShade(fmt::format("in/{}.png", i), 10 + i);
  writeText(folder / "model", "one");
  pipeline.files = {folder / "model"};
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
  addShade("in/0.png", 10);
  checkError([&] { run(); }, ErrorKind::Argument, {"1.png where the inputs now have", "0.png"});
  CHECK(output() == before);

  fs::rename(folder / "in/0.png", folder / "in/4.png");
  CHECK(run());
  CHECK(submitted == 1);
  CHECK(output().starts_with(before));

  writeText(folder / ".out.resume", R"({"format_version":2})");
  checkError([&] { run(); }, ErrorKind::File, {"format version 2", "update"});
  fs::remove(folder / ".out.resume");
  writeText(settings.output, "my notes\n");
  checkError([&] { run(); }, ErrorKind::File, {"does not hold"});
  CHECK(output() == "my notes\n");
}

TEST_CASE_FIXTURE(Batch, "a stamp of format version 1 is resumed") {
  for (const char* name : {"in/1.png", "in/2.png"}) addShade(name, 10);
  writeText(
      folder / ".out.resume",
      R"({"format_version":1,"settings":{"--max":"3","the checksum of the model or pipeline":"cbf29ce484222325"}})");
  writeText(settings.output, fmt::format(R"({{"source":"{}"}}{})", folder / "in/1.png", '\n'));
  settings.identity = {{"--max", "3"}};
  settings.resume = true;
  CHECK(run());
  CHECK(submitted == 1);
}

TEST_CASE_FIXTURE(Batch, "resuming keeps a table that the user wrote or corrected, and starts over if it was deleted") {
  addShade("in/1.png", 10);
  settings.format = ResultFormat::Csv;
  CHECK(run());
  const std::string unbroken = output();
  CHECK_FALSE(fs::exists(folder / ".out.lines"));
  settings.resume = true;
  CHECK((run() && submitted == 0));

  writeText(settings.output, "corrected");
  CHECK((run() && output() == unbroken));
  fs::remove(folder / ".out.resume");
  writeText(settings.output, "mine");
  CHECK((run() && output() == unbroken));
  CHECK(readText(folder / "out.bak") == "corrected");
  CHECK(readText(folder / "out.bak2") == "mine");

  fs::remove(settings.output);
  CHECK((run() && submitted == 1));
}

TEST_CASE_FIXTURE(Batch, "no file of the user's is replaced by a drawing or a label, in a resumed run either") {
  addShade("in/1.png", 10);
  addShade("in/" + std::string(251, 'n') + ".png", 10);
  writeText(folder / "mine/1.png", "mine");
  settings.drawFolder = folder / "mine";
  checkError([&] { run(); }, ErrorKind::File, {"would overwrite", "mine/1.png"});

  settings.drawFolder = folder / "in/drawn";
  writeText(folder / "in/drawn/.DS_Store", "");
  settings.format = ResultFormat::Yolo;
  settings.resume = true;
  writeText(folder / "out/x.txt", "mine");
  writeText(folder / "out/classes.txt", "cat\r\n");
  checkError([&] { run(); }, ErrorKind::File, {"would overwrite", "classes.txt"});
  writeText(folder / "out/classes.txt", "cat\r\nthing\r\n");
  CHECK(run());
  CHECK(readText(folder / "out/1.txt").starts_with("1 0.1875"));

  writeText(folder / "out/1.txt", "corrected");
  addShade("in/w.png", 10);
  CHECK((run() && submitted == 1));
  addShade("in/x.png", 10);
  checkError([&] { run(); }, ErrorKind::File, {"would overwrite", "x.txt"});
  CHECK(readText(folder / "out/1.txt") == "corrected");
  addShade("other/1.png", 10);
  settings.inputs.push_back(folder / "other");
  checkError([&] { run(); }, ErrorKind::Argument, {"place in the output folder"});
}

TEST_CASE_FIXTURE(Batch, "a resumed run keeps what the user put in their own folders after the kill") {
  for (const char* name : {"in/1.png", "in/2.png", "in/3.png", "in/4.png"}) addShade(name, 10);
  for (const char* name : {"out/notes", "mine/notes"}) writeText(folder / name, "so the folder is the user's");
  settings.drawFolder = folder / "mine";
  settings.format = ResultFormat::Yolo;
  settings.resume = true;
  REQUIRE(run());
  Files labels = filesIn(folder / "out");
  Files drawings = filesIn(folder / "mine");

  // Killed with no line flushed, the first files whole and the second cut short.
  json stamp = json::parse(readText(folder / "out/.shard-0-of-1.resume"));
  stamp.erase("finished");
  writeText(folder / "out/.shard-0-of-1.resume", stamp.dump());
  writeText(folder / "out/.shard-0-of-1.lines", "");
  fs::resize_file(folder / "out/2.txt", 5);
  fs::resize_file(folder / "mine/2.png", 20);
  writeText(folder / "out/3.txt", labels["3.txt.bak"] = labels["3.txt"] + "0 0.5 0.5 0.1 0.1\n");
  writeText(folder / "out/4.txt", labels["4.txt.bak"] = "my label");
  writeText(folder / "out/classes.txt", labels["classes.txt.bak"] = "cat\n");
  writeText(folder / "mine/4.png", drawings["4.png.bak"] = "my picture");
  CHECK((run() && submitted == 4));
  CHECK(filesIn(folder / "out") == labels);
  CHECK(filesIn(folder / "mine") == drawings);
}

TEST_CASE("the memory budget holds back all frames but the next") {
  batch::MemoryBudget budget(100);
  batch::ThreadPool<void> pool(1);
  budget.take(1, 80);
  budget.take(0, 500);
  std::future<void> third = pool.run([&] { budget.take(2, 30); });
  budget.moveTo(1);
  CHECK(third.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout);
  budget.moveTo(2);
  third.get();
}

TEST_CASE("the progress line gives the rate and the time left") {
  CHECK(batch::progressLine(0.25, 500, 4, 3725) ==
        "[======                  ]  25%  500 frames  125.0/s  1:02:05 left");
  CHECK(batch::progressLine(0, 1, 2, NAN) == "1 frame  0.5/s");
}

TEST_CASE_FIXTURE(Batch, "CSV has a row for every image, and names stay text") {
  const fs::path home = fs::current_path();
  fs::current_path(folder.path());
  settings.inputs = {"=1+1.png", "a,\"b\"\n.png", "caf\xE9.png", "caf\xC3\xA9.png", "@gone.png"};
  for (int i = 0; i < 4; ++i) addShade(settings.inputs[i], i);
  settings.format = ResultFormat::Csv;
  run();
  fs::current_path(home);
  CHECK(output() ==
        "source,frame,image_width,image_height,x,score,error\n"
        "\"'=1+1.png\",0,40,20,,,\n"
        "\"a,\"\"b\"\"\n.png\",0,40,20,2.5,1,\n"
        "caf\\xE9.png,0,40,20,2.5,2,\n"
        "caf\xC3\xA9.png,0,40,20,2.5,3,\n"
        "\"'@gone.png\",,,,,,No such file or directory\n");
}

TEST_CASE_FIXTURE(Batch, "MOT counts frames and pixels from 1, and holds one sequence") {
  for (int i = 0; const int shade : {7, 0, kRefusedAtSubmit, 9}) addShade(fmt::format("in/{}.png", i++), shade);
  settings.format = ResultFormat::Mot;
  run();
  CHECK(output() == "1,-1,3.5,5,10,5,7,-1,-1,-1\n4,-1,3.5,5,10,5,9,-1,-1,-1\n");
  writeText(folder / "in/v.mp4", "video");
  checkError([&] { run(); }, ErrorKind::Argument, {"one sequence"});
}

TEST_CASE_FIXTURE(Batch, "YOLO has a file for each image, and leaves the user's own labels alone") {
  addShade("in/a.jpg", 7);
  addShade("in/a.png", 0);
  addShade("in/classes.png", 0);
  addShade("in/sub/a.png", 7, {10, 20});
  settings.format = ResultFormat::Yolo;
  CHECK(run());
  CHECK(filesIn(settings.output) == Files{{"a.txt", "0 0.187500 0.325000 0.250000 0.250000\n"},
                                          {"a-2.txt", ""},
                                          {"classes.txt", "thing\n"},
                                          {"classes-2.txt", ""},
                                          {"sub/a.txt", "0 0.625000 0.325000 0.750000 0.250000\n"}});
  settings.yoloScores = true;
  CHECK(run());
  CHECK(readText(settings.output + "/a.txt").ends_with(" 0.250000 7\n"));

  settings.output = folder / "labels";
  writeText(folder / "labels/sub/a.txt", "mine");
  checkError([&] { run(); }, ErrorKind::File, {"would overwrite", "sub/a.txt"});
  CHECK(filesIn(settings.output) == Files{{"sub/a.txt", "mine"}});
}

TEST_CASE_FIXTURE(Batch, "COCO's results take the truth's ids, by as much of a path as it gives") {
  addShade("in/day/a.png", 7);
  addShade("in/night/a.png", 8);
  settings.format = ResultFormat::Coco;
  settings.cocoIds = folder / "truth.json";
  const auto setTruth = [&](const char* first, const char* second) {
    writeText(*settings.cocoIds,
              json{{"images", {{{"id", 31}, {"file_name", first}}, {{"id", "x"}, {"file_name", second}}}},
                   {"categories", {{{"id", 1}, {"name", "cat"}}, {{"id", 5}, {"name", "thing"}}}}}
                  .dump());
  };
  setTruth("night\\a.png", "day/a.png");
  CHECK(run());
  CHECK(json::parse(output()) == json::parse(R"([{"image_id":"x","category_id":5,"bbox":[2.5,4,10,5],"score":7},
                                                 {"image_id":31,"category_id":5,"bbox":[2.5,4,10,5],"score":8}])"));
  settings.className = "dog";
  checkError([&] { run(); }, ErrorKind::Argument, {"cat, thing"});
  setTruth("a.png", "b.png");
  checkError([&] { run(); }, ErrorKind::Argument, {"shares its name"});
  setTruth("b.png", "c.png");
  checkError([&] { run(); }, ErrorKind::Argument, {"has no image", "day/a.png"});
  writeText(*settings.cocoIds, "[]");
  checkError([&] { run(); }, ErrorKind::File, {"not a COCO annotation file"});
}
