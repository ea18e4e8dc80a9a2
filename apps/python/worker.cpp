#include "apps/python/worker.hpp"

#include <utility>

namespace fragsight::python {

Worker::Worker() : thread_([this] { serve(); }) {}

Worker::~Worker() {
  hand(nullptr);
  thread_.join();
}

void Worker::run(const std::function<void()>& job) {
  constexpr std::chrono::microseconds kUsualFrame(5000);
  hand(&job);
  await(false, kUsualFrame);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Worker::serve() {
  constexpr std::chrono::microseconds kBetweenCalls(500);
  for (await(true, kBetweenCalls); job_ != nullptr; await(true, kBetweenCalls)) {
    try {
      (*job_)();
    } catch (...) {
      failure_ = std::current_exception();
    }
    busy_ = 0;
    busy_.notify_all();
  }
}

void Worker::hand(const std::function<void()>* job) {
  job_ = job;
  busy_ = 1;
  busy_.notify_all();
}

void Worker::await(bool busy, std::chrono::microseconds patience) const {
  const int before = busy ? 0 : 1;
  const auto end = std::chrono::steady_clock::now() + patience;
  while (awake_ && busy_ == before && std::chrono::steady_clock::now() < end) std::this_thread::yield();
  busy_.wait(before);
}

}  // namespace fragsight::python
