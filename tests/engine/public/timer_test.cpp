#include <chrono>

#include <fragsight/pass.hpp>
#include <fragsight/timer.hpp>

#include "tests/engine/public/formats.hpp"

using namespace fragsight;
using namespace fragsight::test;

TEST_CASE("timers overlap, give their measurements in order, and stay within the host's time") {
  Texture target(context(), Format::R32F, {256, 256});
  Pass work(context(), {R"(vec4 pass(ivec2 p) {
    float x = float(p.x + p.y);
    for (int i = 0; i < 100; ++i) x = sin(x) + 1.0;
    return vec4(x);
  })"});
  work.run(target);
  Timer whole(context());
  Timer parts(context());
  CHECK_FALSE(parts.ready());

  const auto before = std::chrono::steady_clock::now();
  whole.start();
  for (const int runs : {40, 0}) {
    parts.start();
    for (int run = 0; run < runs; ++run) work.run(target);
    parts.stop();
  }
  whole.stop();
  CHECK(parts.inFlight() == 2);
  while (!whole.ready()) {
  }
  const double all = whole.collect();
  const std::chrono::duration<double, std::milli> onHost = std::chrono::steady_clock::now() - before;
  const double busy = parts.collect();
  const double idle = parts.collect();
  CHECK(idle >= 0);
  CHECK(busy > idle);
  CHECK(all >= busy);
  CHECK(onHost.count() >= all);
  CHECK(parts.inFlight() == 0);
}

TEST_CASE("a timer that is used out of turn says so") {
  Timer timer(context());
  checkError([&] { timer.stop(); }, ErrorKind::Argument, {"not running"});
  timer.start();
  checkError([&] { timer.start(); }, ErrorKind::Argument, {"already running"});
  checkError([&] { timer.collect(); }, ErrorKind::Argument, {"no measurement", "stop()"});
  moveAway(timer);
  checkError([&] { timer.stop(); }, ErrorKind::Argument, {"Timer was moved from"});
}
