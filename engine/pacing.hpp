#pragma once

#include <functional>

#include "engine/texture.hpp"

namespace fragsight::engine {

/// While it lives, this thread's passes are done a little at a time, and `pause` is called in between. So a window that
/// shares the context can be drawn during slow work. `pause` may throw, and may change bindings, but may run no pass.
class Pacing {
 public:
  explicit Pacing(std::function<void()> pause);
  ~Pacing();
  Pacing(const Pacing&) = delete;
  Pacing& operator=(const Pacing&) = delete;

  /// Calls `draw`, which binds all that it needs, for each band of the target's rows. Without pacing there is one band.
  static void drawInBands(const Texture& target, const std::function<void()>& draw);
  /// With pacing, waits for the work so far.
  static void await(Device& device);

 private:
  std::function<void()> pause_;
  Pacing* outer_;
};

}  // namespace fragsight::engine
