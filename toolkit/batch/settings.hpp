#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <fragsight/redactor.hpp>
#include <fragsight/tracker.hpp>

#include "toolkit/following/follower.hpp"
#include "toolkit/media/video_writer.hpp"

namespace fragsight::batch {

enum class ResultFormat { JsonLines, Csv, Coco, Mot, Yolo };

enum class Decoder { Auto, Software, Hardware };

/// A time that is typed is rounded, and so is a timestamp.
constexpr double kTimeSlack = 1e-6;

/// Of every `count` inputs, the one at `index`.
struct Shard {
  int index = 0;
  int count = 1;
};

/// An object to follow.
struct Outline {
  std::string asTyped;
  Quad quad;
  std::optional<int> frame{};  ///< Without one, it is in the first frame that is read.
};

/// docs/batches.md and docs/video.md describe these.
struct Settings {
  std::vector<std::string> inputs;
  std::optional<std::string> list{};
  Shard shard{};
  int stride = 1;
  int frames = std::numeric_limits<int>::max();
  double maxMegapixels = media::kDefaultMegapixels;
  int threads = 1;

  double start = 0;
  double end = std::numeric_limits<double>::infinity();
  Decoder decoder = Decoder::Auto;
  bool mayUseCuda = true;
  bool live = false;  ///< Whether pipes drop frames too.
  double timeout = media::VideoOptions().timeout;
  int reconnects = std::numeric_limits<int>::max();
  media::Encoding encoding{};

  std::string output{};  ///< Empty for standard output.
  ResultFormat format = ResultFormat::JsonLines;
  std::optional<std::string> className{};
  std::optional<std::string> cocoIds{};
  bool yoloScores = false;
  std::optional<std::string> drawFolder{};
  std::optional<std::string> saveFolder{};  ///< The textures of a result go here.
  std::vector<std::string> png{};           ///< These are saved as pictures. If both lists are empty, all textures are.
  std::vector<std::string> npy{};           ///< These are saved as exact values.
  std::optional<std::string> cropsFolder{};
  double cropMargin = 0;
  std::optional<int> cropSize{};
  std::optional<std::string> redactFolder{};
  RedactionOptions redaction{};
  double redactHold = 0.5;

  following::Options following{};
  std::optional<std::string> summary{};
  std::optional<double> framesPerSecond{};  ///< With it, the pictures of each folder are the frames of a video.

  std::vector<std::string> models{};  ///< They are the models' names or paths, as they were typed.
  bool oneSequence = false;
  std::map<std::string, std::string> boundInputs{};  ///< These are the paths of a shader's further inputs, by name.
  std::optional<cv::Size> blankSize{};               ///< With it the one input is no file, but black frames.
  double shaderRate = 30;          ///< A shader takes those, or a sequence of pictures, as so many frames a second.
  std::vector<Outline> objects{};  ///< A tracker follows these.

  bool resume = false;
  /// The command and each option that shapes the results, by name. A run resumes only one that had the same.
  std::map<std::string, std::string> identity{};

  [[nodiscard]] bool isBeforeStart(double time) const { return time < start - kTimeSlack; }
  [[nodiscard]] bool isPastEnd(double time) const { return time >= end - kTimeSlack; }
  /// Whether a frame's pixels are needed once its result is known.
  [[nodiscard]] bool keepsPictures() const { return writesCopies() || cropsFolder; }
  /// Whether each video is written again.
  [[nodiscard]] bool writesCopies() const { return drawFolder || redactFolder; }
};

}  // namespace fragsight::batch
