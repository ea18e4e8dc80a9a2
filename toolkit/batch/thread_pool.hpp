#pragma once

#include <sys/resource.h>

#include <chrono>
#include <future>
#include <thread>
#include <vector>

#include "toolkit/batch/channel.hpp"

namespace fragsight::batch {

/// Lowers the priority of this thread and of those that it starts. The thread that feeds the GPU must not wait behind
/// them.
inline void yieldToGpuThread() {
  constexpr int kNiceness = 10;
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);  // On Linux each thread has its own.
}

/// Starts jobs in the order given. Those that have not started when it is destroyed are dropped. Without threads, a job
/// runs when its result is asked for.
template <typename Result>
class ThreadPool {
 public:
  explicit ThreadPool(int threads) {
    for (int i = 0; i < threads; ++i) {
      threads_.emplace_back([this](const std::stop_token& stop) {
        yieldToGpuThread();
        while (auto job = jobs_.pop()) {
          if (!stop.stop_requested()) (*job)();
        }
      });
    }
  }
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() {
    for (std::jthread& thread : threads_) thread.request_stop();
    jobs_.close();
  }

  template <typename Work>
  std::future<Result> run(Work work) {
    if (threads_.empty()) return std::async(std::launch::deferred, std::move(work));
    std::packaged_task<Result()> job(std::move(work));
    std::future<Result> result = job.get_future();
    jobs_.push(std::move(job));
    return result;
  }

 private:
  Channel<std::packaged_task<Result()>> jobs_;
  std::vector<std::jthread> threads_;
};

/// Whether `get` would have to wait for another thread, and still would at the deadline.
template <typename Result>
bool isUnderWay(const std::future<Result>& result, std::chrono::steady_clock::time_point deadline = {}) {
  return result.wait_until(deadline) == std::future_status::timeout;
}

}  // namespace fragsight::batch
