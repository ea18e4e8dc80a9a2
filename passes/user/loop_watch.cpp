#include "passes/user/loop_watch.hpp"

#include <algorithm>

#include "passes/user/tokens.hpp"

namespace fragsight::user {

engine::SourceLines LoopWatch::codeFor(const engine::Device& device, const engine::SourceLines& code) {
  if (!device.info().software || !(mentions(code, "for") || mentions(code, "while"))) return {};
  return engine::Includer(engine::embeddedShader).expand("user/loop_watch.glsl");
}

LoopWatch::LoopWatch(engine::Device& device, const engine::Program& program, std::vector<engine::Argument>& arguments)
    : device_(&device) {
  if (program.uses("fragsightTurns")) arguments.emplace_back("fragsightTurns", 2);
  if (!program.uses("FragsightLoops")) return;
  constexpr std::array<std::uint32_t, 2> kZeros{};
  unfinished_ = engine::Buffer(device, engine::Buffer::Kind::MappedForReading, sizeof kZeros, kZeros.data());
  arguments.emplace_back("FragsightLoops", unfinished_.whole());
}

void LoopWatch::requireWholeLoops(const std::string& pass) {
  if (unfinished_.size() == 0) return;
  engine::Fence::afterStores(*device_).wait();
  const std::span bytes(unfinished_.mapped(), unfinished_.size());
  if (std::ranges::count(bytes, std::byte()) == std::ssize(bytes)) return;
  std::ranges::fill(bytes, std::byte());
  fail(ErrorKind::Argument,
       "the loops of '{}' never end, or take over 65,535 turns for one texel, which is the limit in software; split "
       "the work, such as into a pass along the rows and one down the columns",
       pass);
}

}  // namespace fragsight::user
