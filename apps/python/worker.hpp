#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>

namespace fragsight::python {

/// A thread that keeps one GL context current, so that no call pays for binding it and the caller's GL is left alone.
class Worker {
 public:
  Worker();
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Waits for the job, and throws what it threw. One caller at a time.
  void run(const std::function<void()>& job);

  /// Makes both sides poll for a while before they sleep, since waking a thread can take longer than a GPU's frame.
  void keepAwake() { awake_ = true; }

 private:
  void serve();
  void hand(const std::function<void()>* job);
  void await(bool busy, std::chrono::microseconds patience) const;

  const std::function<void()>* job_ = nullptr;  ///< Null ends the thread.
  std::exception_ptr failure_;
  std::atomic<int> busy_ = 0;
  std::atomic<bool> awake_ = false;
  std::thread thread_;
};

}  // namespace fragsight::python
