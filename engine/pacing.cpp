#include "engine/pacing.hpp"

#include <chrono>
#include <thread>
#include <utility>

#include "engine/buffer.hpp"
#include "engine/gl.hpp"

namespace fragsight::engine {
namespace {

thread_local Pacing* currentPacing = nullptr;

}  // namespace

Pacing::Pacing(std::function<void()> pause) : pause_(std::move(pause)), outer_(std::exchange(currentPacing, this)) {}

Pacing::~Pacing() { currentPacing = outer_; }

void Pacing::await(Device& device) {
  if (currentPacing == nullptr) return;
  using namespace std::chrono_literals;
  const Fence done(device);
  const auto start = std::chrono::steady_clock::now();
  while (!done.passed()) {
    if (std::chrono::steady_clock::now() - start < 20ms) {
      std::this_thread::yield();
      continue;
    }
    currentPacing->pause_();
    std::this_thread::sleep_for(2ms);
  }
  currentPacing->pause_();
}

void Pacing::drawInBands(const Texture& target, const std::function<void()>& draw) {
  if (currentPacing == nullptr) return draw();
  using namespace std::chrono_literals;
  const auto [width, height] = target.size();
  // Bands have an even number of rows, so that derivatives are as in one draw.
  for (int top = 0, rows = 4; top < height;) {
    const auto start = std::chrono::steady_clock::now();
    glEnablei(GL_SCISSOR_TEST, 0);
    glScissorIndexed(0, 0, top, width, rows);
    try {
      draw();
    } catch (...) {
      glDisablei(GL_SCISSOR_TEST, 0);
      throw;
    }
    glDisablei(GL_SCISSOR_TEST, 0);
    await(target.device());
    top += rows;
    const auto taken = std::chrono::steady_clock::now() - start;
    if (taken < 30ms) rows *= taken < 3ms ? 16 : 2;
    if (taken > 120ms) rows = std::max(rows / 2, 4);
  }
}

}  // namespace fragsight::engine
