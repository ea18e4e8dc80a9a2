#include "engine/pass_timer.hpp"

#include <algorithm>
#include <utility>

#include "engine/device.hpp"
#include "engine/gl.hpp"

namespace fragsight::engine {
namespace {

void deleteQuery(Handle::Name name) {
  const auto id = static_cast<GLuint>(name);
  glDeleteQueries(1, &id);
}

GLuint64 nanoseconds(const Handle& query) {
  GLuint64 value = 0;
  glGetQueryObjectui64v(query.id(), GL_QUERY_RESULT, &value);
  return value;
}

/// The clock may wrap around between the two: Intel's has 36 bits, and does so every 69 seconds.
GLuint64 nanosecondsBetween(const Handle& start, const Handle& end) {
  GLint bits = 0;
  glGetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
  const GLuint64 difference = nanoseconds(end) - nanoseconds(start);
  return bits < 64 ? difference % (GLuint64{1} << bits) : difference;
}

}  // namespace

void addTime(std::vector<PassTime>& times, const PassTime& time) {
  const auto earlier = std::ranges::find(times, time.name, &PassTime::name);
  if (earlier == times.end()) {
    times.push_back(time);
  } else {
    earlier->milliseconds += time.milliseconds;
  }
}

// llvmpipe stamps a query when a rasteriser thread reaches it, not when the work before it ends.
// Its work is the host's, so there the host's clock is used.
void PassTimer::beginSpan(const std::string& name) {
  if (!enabled_) return;
  Record& record = recording_.emplace_back();
  record.time.name = name;
  if (device_->info().software) {
    glFinish();
    spanStart_ = std::chrono::steady_clock::now();
  } else {
    record.start = timestamp();
  }
}

void PassTimer::endSpan() {
  if (!enabled_) return;
  Record& record = recording_.back();
  if (record.start) {
    record.end = timestamp();
  } else {
    glFinish();
    record.time.milliseconds =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - spanStart_).count();
  }
}

Handle PassTimer::timestamp() {
  if (spareQueries_.empty()) {
    GLuint id = 0;
    glCreateQueries(GL_TIMESTAMP, 1, &id);
    spareQueries_.emplace_back(*device_, id, deleteQuery);
  }
  Handle query = std::move(spareQueries_.back());
  spareQueries_.pop_back();
  glQueryCounter(query.id(), GL_TIMESTAMP);
  return query;
}

void PassTimer::endFrame() {
  if (enabled_) ended_.push_back(std::exchange(recording_, {}));
}

bool PassTimer::ready() const {
  if (ended_.empty() || ended_.front().empty() || !ended_.front().back().end) return true;
  glFlush();  // Otherwise the query might never reach the GPU.
  GLint available = GL_FALSE;
  glGetQueryObjectiv(ended_.front().back().end.id(), GL_QUERY_RESULT_AVAILABLE, &available);
  return available != GL_FALSE;
}

std::vector<PassTime> PassTimer::collect() {
  std::vector<PassTime> times;
  if (ended_.empty()) return times;
  for (auto& [time, start, end] : ended_.front()) {
    if (start) {
      time.milliseconds = static_cast<double>(nanosecondsBetween(start, end)) * 1e-6;
      spareQueries_.push_back(std::move(start));
      spareQueries_.push_back(std::move(end));
    }
    addTime(times, time);
  }
  ended_.pop_front();
  return times;
}

}  // namespace fragsight::engine
