#pragma once

#include <atomic>
#include <csignal>

namespace fragsight::batch {

/// Set by Ctrl-C and its like, once `catchInterrupts` has been called.
inline std::atomic<bool> interrupted = false;

inline void onInterrupt(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);  // A second one ends the program at once.
}

inline void catchInterrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, onInterrupt);
  if (std::signal(SIGHUP, onInterrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // As nohup asks.
}

}  // namespace fragsight::batch
