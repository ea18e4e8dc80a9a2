#pragma once

#include <future>

#include "apps/viewer/feed.hpp"
#include "toolkit/batch/channel.hpp"

namespace fragsight::viewer {

std::filesystem::path saveScreenshot(const std::filesystem::path& folder, const cv::Mat& picture);

/// Draws and encodes on a thread of its own. The frames are what `--draw` gives, at the size of the first.
class Recorder {
 public:
  Recorder(const std::filesystem::path& folder, cv::Size size, double framesPerSecond);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() { queue_.close(); }

  /// The frame before it is held for `lateBy` more frames, so that a camera's recording keeps time.
  void add(const cv::Mat& image, const Drawing& drawing, int lateBy);
  /// Throws if the file is not whole.
  std::filesystem::path finish();

 private:
  struct Entry {
    cv::Mat image;
    Drawing drawing;
    int lateBy;
  };

  std::filesystem::path path_;
  batch::Channel<Entry> queue_{8};
  std::future<void> done_;
};

}  // namespace fragsight::viewer
