#pragma once

#include <memory>

#include <fragsight/context.hpp>

namespace fragsight {

/// A Timer measures how long the GPU takes over a context's GL commands, a host program's own among them. Timers may
/// overlap, and each may have any number of measurements in flight. A software renderer is timed by the host's clock,
/// and there `start` and `stop` wait for it.
class FRAGSIGHT_EXPORT Timer {
 public:
  explicit Timer(const Context& context);
  Timer(Timer&& other) noexcept;
  Timer& operator=(Timer&& other) noexcept;
  ~Timer();

  /// `start` begins a measurement. It requires that the previous one was stopped.
  void start();
  /// `stop` ends the measurement, which is then in flight.
  void stop();
  /// `ready` tells whether a measurement is in flight and `collect` would return it without waiting.
  [[nodiscard]] bool ready() const;
  /// `collect` waits for the oldest measurement in flight, and returns it in milliseconds.
  double collect();
  /// `inFlight` counts the measurements that have been stopped and not yet collected.
  [[nodiscard]] int inFlight() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
