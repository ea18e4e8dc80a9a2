#pragma once

#include <deque>

#include "engine/fail.hpp"
#include "tests/support/shell.hpp"
#include "toolkit/batch/runner.hpp"

namespace fragsight::test {

using Files = std::map<std::string, std::string>;

/// The contents of all but the hidden ones, by relative path.
inline Files filesIn(const fs::path& folder) {
  Files files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.'))
      files[entry.path().lexically_relative(folder)] = readText(entry.path());
  }
  return files;
}

/// Reports an image's first value as the score of one box, unless it is 0.
class ShadePipeline : public Pipeline {
 public:
  static constexpr int kRefusedAtSubmit = 201;
  static constexpr int kRefusedAtCollect = 202;
  static constexpr int kBreaksDevice = 199;
  struct Options {
    Executor executor = Executor::Auto;
    bool timePasses = false;
    int framesInFlight = 3;
    bool history = false;
    bool halves = false;  ///< This keeps every shade below those that are refused.
  };

  explicit ShadePipeline(const Options& options) : Pipeline(shadeSpec(), test::context(), options), options_(options) {}

  [[nodiscard]] bool usesHistory() const override { return options_.history; }
  [[nodiscard]] Frame prepare(const Frame& frame) const override {
    return options_.halves ? preparedFrame(frame, dataOf(frame).image / 2) : frame;
  }
  [[nodiscard]] bool needsColour() const override { return false; }
  void reset() override { ++resets; }

  int submitted = 0;
  int resets = 0;

 private:
  static const Spec& shadeSpec() {
    Field box = boxField();
    box.parts = {"x"};
    static const Spec kSpec{
        .name = "shade",
        .help = "",
        .type = "",
        .method = "",
        .defaults = Options(),
        .options = engineOptions<Options>(),
        .schema = described<int>({.objects = "thing"},
                                 {{box, [](int) { return cv::Rect2f(2.5, 4, 10, 5); }},
                                  {{"score", Field::Type::Integer, Field::Role::Score}, std::identity()}})};
    return kSpec;
  }

  void start(const Frame& frame) override {
    ++submitted;
    const int shade = dataOf(frame).image.data[0];
    if (shade == kRefusedAtSubmit) fail(ErrorKind::Argument, "refused at submit");
    if (shade == kBreaksDevice) fail(ErrorKind::Device, "the device is gone");
    shades_.push_back(shade);
  }

  Result finish() override {
    const int shade = shades_.front();
    shades_.pop_front();
    if (shade == kRefusedAtCollect) fail(ErrorKind::OutOfMemory, "refused at collect");
    return Result(std::vector(shade == 0 ? 0 : 1, shade));
  }

  Options options_;
  std::deque<int> shades_;
};

/// The shade that a line reports, or -1 if it is an error.
inline int shadeOf(const nlohmann::json& line) {
  if (line.contains("error")) return -1;
  return line.at("detections").empty() ? 0 : line.at("detections").at(0).at("score").get<int>();
}

/// The runner from the folder "in" to the file "out", around a `ShadePipeline`.
struct Batch {
  static constexpr int kRefusedAtSubmit = ShadePipeline::kRefusedAtSubmit;
  static constexpr int kRefusedAtCollect = ShadePipeline::kRefusedAtCollect;
  static constexpr int kBreaksDevice = ShadePipeline::kBreaksDevice;

  Batch() {
    settings.inputs = {folder / "in"};
    settings.output = folder / "out";
    settings.threads = 2;
  }

  void addShade(const std::string& name, int shade, cv::Size size = {40, 20}) const {
    media::writeImage(folder / "new.png", cv::Mat(size, CV_8UC3, cv::Scalar::all(shade)));
    fs::rename(folder / "new.png", folder / name);
  }
  bool run() {
    ShadePipeline pipeline(options);
    submitted = 0;
    const bool succeeded = batch::run(settings, pipeline);
    submitted = pipeline.submitted;
    resets = pipeline.resets;
    return succeeded;
  }
  [[nodiscard]] std::string output() const { return readText(settings.output); }
  /// Leaves the run whose hidden files start with `stem` as a kill would, with only that much of its journal.
  static void unfinish(const std::string& stem, const std::string& journal) {
    json stamp = json::parse(readText(stem + ".resume"));
    stamp.erase("finished");
    writeText(stem + ".resume", stamp.dump());
    writeText(stem + ".journal", journal);
  }

  TemporaryFolder folder;
  batch::Settings settings;
  ShadePipeline::Options options;
  int submitted = 0;
  int resets = 0;
};

}  // namespace fragsight::test
