#include "tests/support/batch.hpp"
#include "toolkit/batch/memory_budget.hpp"
#include "toolkit/batch/progress.hpp"
#include "toolkit/batch/thread_pool.hpp"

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
    settings.threads = options.framesInFlight = threads;
    CHECK_FALSE(run());
    const std::vector<json> lines = jsonLines(output());
    REQUIRE(lines.size() == shades.size());
    for (int i = 0; i < 120; ++i) {
      CHECK(lines[i].at("source") == folder / fmt::format("in/{}.png", i));
      const bool refused = shades[i] < 0 || shades[i] == kRefusedAtSubmit || shades[i] == kRefusedAtCollect;
      CHECK(shadeOf(lines[i]) == (refused ? -1 : shades[i]));
    }
  }
}

TEST_CASE_FIXTURE(Batch, "a frame that the pipeline refuses fails alone, and a failing device ends the run") {
  for (int i = 0; const int shade : {10, kRefusedAtSubmit, 20, kRefusedAtCollect, 30, kBreaksDevice, 40})
    addShade(fmt::format("in/{}.png", i++), shade);
  options.framesInFlight = 1;
  CHECK_FALSE(run());
  const std::vector<json> lines = jsonLines(output());
  REQUIRE(lines.size() == 5);
  CHECK(lines[1].at("error") == "refused at submit");
  CHECK(lines[3].at("error") == "refused at collect");
  CHECK(shadeOf(lines[4]) == 30);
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
    for (const json& line : jsonLines(output())) shades.push_back(shadeOf(line));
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

TEST_CASE_FIXTURE(Batch, "a sequence's stride counts across its images, and its state is never reset") {
  for (int i = 0; i < 7; ++i) addShade(fmt::format("in/{}.png", i), 10 + i);
  options.history = true;
  settings.stride = 3;
  settings.frames = 2;
  settings.oneSequence = true;
  CHECK(run());
  const std::vector<json> lines = jsonLines(output());
  REQUIRE(lines.size() == 2);
  CHECK((lines[1].at("frame") == 3 && shadeOf(lines[1]) == 13));
  CHECK(resets == 0);
  settings.oneSequence = false;
  CHECK(run());
  CHECK(resets == 7);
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
