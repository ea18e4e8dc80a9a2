// Linked in under ThreadSanitizer, which cannot see how TBB's threads wait for one another, and so would take all of
// OpenCV's parallel loops for races.
#include <opencv2/core.hpp>
#include <opencv2/core/parallel/parallel_backend.hpp>
#include <thread>

namespace {

class PlainThreads : public cv::parallel::ParallelForAPI {
 public:
  void parallel_for(int tasks, FN_parallel_for_body_cb_t body, void* data) override {
    const std::jthread other(body, tasks / 2, tasks, data);
    body(0, tasks / 2, data);
  }
  [[nodiscard]] int getThreadNum() const override { return 0; }
  [[nodiscard]] int getNumThreads() const override { return 2; }
  int setNumThreads(int /*count*/) override { return 2; }
  [[nodiscard]] const char* getName() const override { return "plain"; }
};

const bool kInstalled = (cv::parallel::setParallelForBackend(std::make_shared<PlainThreads>(), false), true);

}  // namespace
