#pragma once

#include "engine/device.hpp"
#include "engine/program.hpp"

namespace fragsight::user {

/// Finds out whether llvmpipe has cut a shader's loops short. shaders/user/loop_watch.glsl is the other side.
class LoopWatch {
 public:
  /// That file's lines if the code needs watching on that device, and else none.
  static engine::SourceLines codeFor(const engine::Device& device, const engine::SourceLines& code);

  /// Adds the arguments that the program has for it, which never change.
  LoopWatch(engine::Device& device, const engine::Program& program, std::vector<engine::Argument>& arguments);

  /// Waits for the runs since the last call, if it watches any. Throws if one was cut short.
  void requireWholeLoops(const std::string& pass);

 private:
  engine::Device* device_;
  engine::Buffer unfinished_;
};

}  // namespace fragsight::user
