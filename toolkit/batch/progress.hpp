#pragma once

#include <chrono>
#include <string>

namespace fragsight::batch {

/// "[=====     ]  50%  1200 frames  340.0/s  0:04 left". `share` is of the whole job, and the time left is for the
/// rest.
std::string progressLine(double share, std::size_t frames, double seconds, double secondsLeft);

/// Standard error, with a progress bar as its last line if it is a terminal. Failure to write there stops nothing.
class Progress {
 public:
  /// `resumed` if some of the job may have been done before this run.
  explicit Progress(bool resumed);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void addFrame(double share);
  /// Makes way for other text. The bar returns with a later frame.
  void clear();
  /// Leaves the totals in the bar's place.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  bool terminal_;
  bool resumed_;
  double firstShare_ = 0;
  Clock::time_point start_ = Clock::now();
  double nextDraw_ = 0;
  std::size_t frames_ = 0;
  bool shown_ = false;
};

/// A line on standard error.
void say(const std::string& message);

}  // namespace fragsight::batch
