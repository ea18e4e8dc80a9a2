#include <fragsight/timer.hpp>

#include "engine/pass_timer.hpp"
#include "engine/public/checks.hpp"

namespace fragsight {

/// Each measurement is a frame of one span.
class Timer::Impl {
 public:
  explicit Impl(Context owner) : context(std::move(owner)), device(deviceOf(context)), timer(device, true) {}

  Context context;
  engine::Device& device;
  engine::PassTimer timer;
  bool running = false;
};

Timer::Timer(const Context& context) : impl_(std::make_unique<Impl>(context)) {}
Timer::Timer(Timer&& other) noexcept = default;
Timer& Timer::operator=(Timer&& other) noexcept = default;
Timer::~Timer() = default;

void Timer::start() {
  Impl& impl = requireLive(impl_, "Timer");
  if (impl.running) fail(ErrorKind::Argument, "the timer is already running; call stop() first, or use a second timer");
  const engine::Device::Scope scope(impl.device);
  impl.timer.beginSpan({});
  impl.running = true;
}

void Timer::stop() {
  Impl& impl = requireLive(impl_, "Timer");
  if (!impl.running) fail(ErrorKind::Argument, "the timer is not running; call start() before stop()");
  const engine::Device::Scope scope(impl.device);
  impl.timer.endSpan();
  impl.timer.endFrame();
  impl.running = false;
}

bool Timer::ready() const {
  if (inFlight() == 0) return false;
  const engine::Device::Scope scope(impl_->device);
  return impl_->timer.ready();
}

double Timer::collect() {
  if (inFlight() == 0)
    fail(ErrorKind::Argument, "no measurement is in flight; call start() and stop() before collect()");
  const engine::Device::Scope scope(impl_->device);
  return impl_->timer.collect().front().milliseconds;
}

int Timer::inFlight() const { return requireLive(impl_, "Timer").timer.endedFrames(); }

}  // namespace fragsight
