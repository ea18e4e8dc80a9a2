#pragma once

#include <mutex>

#include "apps/python/options.hpp"
#include "apps/python/worker.hpp"

namespace fragsight::python {

struct SessionOptions {
  explicit SessionOptions(const Options& options) : device(options.device()) {
    if (options.has("max_megapixels")) options.read("max_megapixels", maxMegapixels);
  }

  std::optional<int> device;
  std::optional<double> maxMegapixels;
};

/// A GL context, and the thread on which it is made, used and destroyed.
class Session {
 public:
  explicit Session(const SessionOptions& options);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Runs the job on that thread. Jobs from several threads take turns, and must not ask for the GIL.
  void run(const std::function<void()>& job);

  [[nodiscard]] const Context& context() const { return *context_; }
  /// Jobs turn RGB images into BGR here, which saves an allocation for each frame.
  [[nodiscard]] cv::Mat& scratch() { return scratch_; }

 private:
  std::mutex turn_;
  std::unique_ptr<Worker> worker_ = std::make_unique<Worker>();
  std::unique_ptr<Context> context_;
  cv::Mat scratch_;
};

}  // namespace fragsight::python
