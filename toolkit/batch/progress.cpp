#include "toolkit/batch/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <utility>

namespace fragsight::batch {
namespace {

constexpr const char* kEraseLine = "\r\033[K";

std::string clockTime(double seconds) {
  const long whole = std::lround(seconds);
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string rateText(std::size_t frames, double seconds) {
  return fmt::format("{} frame{}  {:.1f}/s", frames, frames == 1 ? "" : "s", static_cast<double>(frames) / seconds);
}

/// A line that wraps could not be erased.
std::string fitted(const std::string& line) {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? line.substr(0, size.ws_col - 1) : line;
}

}  // namespace

std::string progressLine(double share, std::size_t frames, double seconds, double secondsLeft) {
  constexpr int kWidth = 24;
  if (!std::isfinite(secondsLeft)) return rateText(frames, seconds);
  return fmt::format("[{:<{}}] {:3}%  {}  {} left", std::string(static_cast<std::size_t>(share * kWidth), '='), kWidth,
                     static_cast<int>(share * 100), rateText(frames, seconds), clockTime(secondsLeft));
}

Progress::Progress(bool resumed) : terminal_(isatty(STDERR_FILENO) != 0), resumed_(resumed) {}

void Progress::addFrame(double share) {
  // Only now is the point known at which a video was taken up.
  if (frames_++ == 0 && resumed_) firstShare_ = share;
  if (!terminal_ || seconds() < nextDraw_) return;
  nextDraw_ = seconds() + 0.1;
  const double left = share > firstShare_ ? seconds() * (1 - share) / (share - firstShare_) : NAN;
  std::fputs((kEraseLine + fitted(progressLine(share, frames_, seconds(), left))).c_str(), stderr);
  shown_ = true;
}

void Progress::clear() {
  if (shown_) std::fputs(kEraseLine, stderr);
  shown_ = false;
}

void Progress::finish() {
  clear();
  if (terminal_ && frames_ > 1) say(fmt::format("{}  in {}", rateText(frames_, seconds()), clockTime(seconds())));
}

void say(const std::string& message) {
  // The progress bar may be in the way.
  std::fputs(fmt::format("{}fragsight: {}\n", isatty(STDERR_FILENO) != 0 ? kEraseLine : "", message).c_str(), stderr);
}

}  // namespace fragsight::batch
