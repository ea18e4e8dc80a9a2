#include "apps/python/session.hpp"

#include <tuple>

#include "apps/python/process.hpp"
#include "engine/device.hpp"

namespace fragsight::python {

Session::Session(const SessionOptions& options) {
  run([&] {
    engine::Device::keepCurrentOnThisThread();
    const Context context = Context::headless(options.device);
    if (options.maxMegapixels) context.setMaxMegapixels(*options.maxMegapixels);
    context_ = std::make_unique<Context>(context);
  });
  // A software renderer needs the cores more.
  if (!context_->info().software) worker_->keepAwake();
}

Session::~Session() {
  if (driversAreInherited()) {
    // They are the parent's, and the worker's thread is not here to end.
    std::ignore = worker_.release();
    std::ignore = context_.release();
    return;
  }
  run([&] { context_.reset(); });
}

void Session::run(const std::function<void()>& job) {
  const std::scoped_lock lock(turn_);
  worker_->run(job);
}

}  // namespace fragsight::python
