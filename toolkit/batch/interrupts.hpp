#pragma once

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

namespace fragsight::batch {

/// Set by Ctrl-C and its like, once `catchInterrupts` has been called.
inline std::atomic<bool> interrupted = false;

/// A user's shader can keep the driver busy for ever. While this is set, an interrupted run waits only so long for it.
inline std::atomic<bool> mayStall = false;

inline void onStall(int /*signal*/) {
  constexpr std::string_view kMessage = "fragsight: the run was interrupted, and its shader has not finished a frame\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(1);
}

/// Starts that wait afresh, if there is to be one.
inline void awaitProgress() {
  constexpr unsigned kSeconds = 3;
  if (!interrupted || !mayStall) return;
  std::signal(SIGALRM, onStall);
  alarm(kSeconds);
}

inline void stopAwaitingProgress() {
  if (mayStall.exchange(false) && interrupted) alarm(0);
}

/// While it lives, the time goes on something other than the shader.
class NotStalled {
 public:
  NotStalled() { stopAwaitingProgress(); }
  ~NotStalled() {
    mayStall = before_;
    awaitProgress();
  }
  NotStalled(const NotStalled&) = delete;
  NotStalled& operator=(const NotStalled&) = delete;

 private:
  bool before_ = mayStall;
};

inline void onInterrupt(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);  // A second one ends the program at once.
  awaitProgress();
}

inline void catchInterrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, onInterrupt);
  if (std::signal(SIGHUP, onInterrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // As nohup asks.
}

}  // namespace fragsight::batch
