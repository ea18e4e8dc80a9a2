#pragma once

#include <deque>

#include "apps/batch/runner.hpp"
#include "engine/fail.hpp"
#include "tests/support/shell.hpp"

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

/// The runner from the folder "in" to the file "out", around a pipeline that needs no GPU. That reports an image's
/// first value as "shade", and as the score of one box unless it is 0.
struct Batch {
  static constexpr int kRefusedAtSubmit = 201;
  static constexpr int kRefusedAtCollect = 202;
  static constexpr int kBreaksDevice = 199;

  Batch() {
    settings.inputs = {folder / "in"};
    settings.output = folder / "out";
    settings.threads = 2;
    pipeline.submit = [this](const cv::Mat& image) {
      ++submitted;
      REQUIRE(inFlight.size() < pipeline.depth);
      if (image.data[0] == kRefusedAtSubmit) fail(ErrorKind::Argument, "refused at submit");
      if (image.data[0] == kBreaksDevice) fail(ErrorKind::Device, "the device is gone");
      inFlight.push_back(image.data[0]);
    };
    pipeline.collect = [this] {
      const int shade = inFlight.front();
      inFlight.pop_front();
      if (shade == kRefusedAtCollect) fail(ErrorKind::OutOfMemory, "refused at collect");
      return batch::Findings{[shade](batch::Json line) {
        line["shade"] = shade;
        line["detections"] = batch::Json::array();
        if (shade != 0) line["detections"].push_back({{"box", {2.5, 4, 10, 5}}, {"score", shade}});
        return std::vector(1, line);
      }};
    };
    pipeline.depth = 3;
    pipeline.columns = {{"x", "/box/0"}, {"score", "/score"}};
    pipeline.objects = "thing";
  }

  void addShade(const std::string& name, int shade, cv::Size size = {40, 20}) const {
    media::writeImage(folder / "new.png", cv::Mat(size, CV_8UC3, cv::Scalar::all(shade)));
    fs::rename(folder / "new.png", folder / name);
  }
  bool run() {
    submitted = 0;
    return batch::run(settings, pipeline);
  }
  [[nodiscard]] std::string output() const { return readText(settings.output); }

  TemporaryFolder folder;
  batch::Settings settings;
  batch::Pipeline pipeline;
  std::deque<int> inFlight;
  int submitted = 0;
};

}  // namespace fragsight::test
