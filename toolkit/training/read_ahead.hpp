#pragma once

#include <algorithm>
#include <deque>
#include <future>
#include <opencv2/core/utility.hpp>

namespace fragsight::training {

/// Calls `use(index, load(index))` in order on this thread, while the next few are loaded on others.
template <typename Load, typename Use>
void readAhead(int count, Load load, Use use) {
  const int ahead = std::clamp(cv::getNumThreads(), 1, 8);  // Each may hold a whole photograph.
  std::deque<std::future<decltype(load(0))>> waiting;
  for (int index = 0, started = 0; index < count; ++index) {
    while (started < std::min(count, index + ahead)) waiting.push_back(std::async(std::launch::async, load, started++));
    use(index, waiting.front().get());
    waiting.pop_front();
  }
}

}  // namespace fragsight::training
