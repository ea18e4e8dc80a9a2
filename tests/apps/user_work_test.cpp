#include <random>
#include <set>

#include "tests/support/batch.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// A user who runs one batch again and again on a faulty disk, and edits its files in between.
class History : Shell {
 public:
  History(std::string format, unsigned seed) : format_(std::move(format)), random_(seed) {
    for (int input = 0; input < kInputs; ++input) changeInput(input);
    fs::create_directories(folder / "out");
  }

  void step() {
    const unsigned choice = random_() % 10;
    if (choice < 5) runWithFault();
    if (choice >= 5 && choice < 8) edit();
    if (choice == 8) erase(anyOutput());
    if (choice == 9) changeInput(static_cast<int>(random_() % kInputs));
    checkNothingLost();
  }

  /// Once the user's files are out of the way, a resumed run leaves what an unbroken one does.
  void finish() {
    resumeOrStart();
    checkNothingLost();
    for (const auto& [name, bytes] : filesIn(folder / "out")) {
      if (bytes.find(kMark) == std::string::npos) continue;
      erase(name);
      // A deleted list of classes would come back with the user's names, which the labels may use.
      if (name == "r/classes.txt") writeText(folder / "out/r/classes.txt", "object\n");
    }
    resumeOrStart();
    REQUIRE(run(command("clean")).status == 0);
    Files left = filesIn(folder / "out");
    std::erase_if(left, [](const auto& file) { return holds(file.first, ".bak"); });
    INFO(log_);
    Files clean = filesIn(folder / "clean");
    CHECK(left.size() == clean.size());
    for (const auto& file : clean) CHECK_MESSAGE((left[file.first] == file.second), file.first);
  }

 private:
  static constexpr int kInputs = 4;
  static constexpr const char* kMark = "0.4321";

  [[nodiscard]] std::string command(const std::string& place) const {
    fs::create_directories(folder / place);
    return fmt::format("detect in --model m --threshold -9 --max {0} --format {1} -o {2}/r --draw {2}/drawn", max_,
                       format_, place);
  }

  void changeInput(int input) {
    const std::string file = folder / fmt::format("in/{}.png", input);
    media::writeImage(file, picture({60, 50}, 3, static_cast<int>(random_() % 1000)));
    // Two changes may fall within one tick of the file system's clock.
    fs::last_write_time(file, fs::last_write_time(file) + std::chrono::seconds(++changes_));
    log_ += fmt::format("change input {}\n", input);
  }

  void runWithFault() {
    const bool resumes = random_() % 3 != 0;
    if (!resumes) max_ = 1 + random_() % 2;
    const std::string fault =
        fmt::format("FAULT={} FAULT_AT={}", std::array{"kill", "kill", "full", "once"}[random_() % 4],
                    1 + random_() % (format_ == "yolo" ? 40 : 24));
    const std::string arguments = command("out") + (resumes ? " --resume" : "");
    const fs::path shim = fs::read_symlink("/proc/self/exe").replace_filename("libfaulty_disk.so");
    // The shell reports a kill as its own exit status.
    const Outcome outcome = run(
        arguments + "; exit $?",
        fmt::format("{} ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD='{}'", fault, shim.string()));
    log_ += fmt::format("{} {}: {}\n{}", fault, arguments, outcome.status, outcome.err);
  }

  /// A run with other options may have died before it could note them.
  void resumeOrStart() {
    Outcome outcome = run(command("out") + " --resume");
    if (holds(outcome.err, "--max was")) outcome = run(command("out"));
    log_ += "finish\n" + outcome.err;
    REQUIRE_MESSAGE(outcome.status == 0, log_);
  }

  std::string anyOutput() {
    const unsigned input = random_() % kInputs;
    const unsigned choice = random_() % 5;
    if (choice == 0) return fmt::format("drawn/{}.png", input);
    if (format_ != "yolo") return "r";
    return choice == 1 ? "r/classes.txt" : fmt::format("r/{}.txt", input);
  }

  /// What the user deletes or overwrites is not the program's loss.
  std::string erase(const std::string& name) {
    const std::string file = folder / ("out/" + name);
    if (!fs::exists(file)) return {};
    std::string bytes = readText(file);
    written_.erase(bytes);
    fs::remove(file);
    log_ += fmt::format("erase {}\n", name);
    return bytes;
  }

  void edit() {
    const std::string name = anyOutput();
    std::string bytes = erase(name);
    const std::string row = fmt::format("0 0.5 0.5 0.1 {}{}\n", kMark, ++changes_);
    const std::size_t secondLine = bytes.find('\n') + 1;
    const unsigned choice = name == "r/classes.txt" ? 0 : random_() % 4;
    if (choice == 0) bytes += bytes.empty() && name == "r/classes.txt" ? "object\n" + row : row;
    if (choice == 1) bytes = row;
    if (choice == 2) bytes.insert(secondLine, '\n' + row);
    if (choice == 3) bytes.replace(0, secondLine, row);
    writeText(folder / ("out/" + name), bytes);
    written_.insert(bytes);
    log_ += fmt::format("write {} in way {}\n", name, choice);
  }

  void checkNothingLost() const {
    std::set<std::string> lost = written_;
    for (const auto& [name, bytes] : filesIn(folder / "out")) lost.erase(bytes);
    REQUIRE_MESSAGE(lost.empty(), log_);
  }

  std::string format_;
  std::mt19937 random_;
  std::set<std::string> written_;
  std::string log_;
  unsigned max_ = 1;
  int changes_ = 0;
};

}  // namespace

TEST_CASE("no byte that a user wrote is lost, through kills, failed writes, edits and resumes") {
  // A longer search takes its number of seeds from the environment.
  const char* const asked = std::getenv("FRAGSIGHT_SEEDS");
  for (unsigned seed = 1; seed <= (asked != nullptr ? std::stoul(asked) : 1); ++seed) {
    for (unsigned index = 0; const char* format : {"jsonl", "csv", "coco", "mot", "yolo", "yolo"}) {
      CAPTURE(seed);
      History history(format, 10 * seed + index++);
      for (int step = 0; step < 16; ++step) history.step();
      history.finish();
    }
  }
}
