#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

// What a command gives the batch runner.
namespace fragsight::batch {

using Json = nlohmann::ordered_json;

/// What was found in one frame. These run later and on other threads, so they hold copies of what they need.
struct Findings {
  /// Gives the path for one of the frame's files, whose name is to end with `suffix`.
  using Place = std::function<std::filesystem::path(const std::string& suffix)>;

  /// The frame's lines, each made from `frame`, which has the fields that all lines share.
  std::function<std::vector<Json>(const Json& frame)> describe;
  /// On a BGR copy of the frame, which it may also replace. Only with `--draw`.
  std::function<void(cv::Mat& picture)> draw{};
  /// Only with `Settings::saveFolder`.
  std::function<void(const Place& place)> save{};
};

/// Which frames depend on those before them.
enum class Sequence {
  None,       ///< Then a frame must have exactly one line.
  EachInput,  ///< A video's frames. Every image stands alone.
  AllInputs,
};

struct Column {
  std::string header;
  std::string pointer;  ///< A JSON pointer into a detection, or into the line if that has no `detections`.
};

struct Pipeline {
  /// Starts a frame. An `Error` from here or from `collect` fails that frame alone, unless the device is at fault.
  std::function<void(const cv::Mat& image)> submit;
  /// Waits for the oldest frame.
  std::function<Findings()> collect;
  /// How many frames `submit` takes before one must be collected.
  std::size_t depth = 1;
  /// Work that needs no GPU, for the decoding threads. `submit` then gets its result.
  std::function<cv::Mat(const cv::Mat& image)> prepare{};

  Sequence sequence = Sequence::None;
  /// Sees each sequence's first frame before `submit` does. With `AllInputs` it may refuse the run, as no output has
  /// been touched by then.
  std::function<void(const cv::Mat& image)> start{};

  std::vector<Column> columns{};               ///< For CSV.
  std::string objects{};                       ///< What its boxes hold, as a class name. Empty if it has no boxes.
  std::vector<std::filesystem::path> files{};  ///< Those that it was made from, such as a model. Never overwritten.
};

}  // namespace fragsight::batch
