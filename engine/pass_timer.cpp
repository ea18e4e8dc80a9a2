#include "engine/pass_timer.hpp"

#include <algorithm>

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
PassTimer::Span::Span(PassTimer& timer, const std::string& name) : timer_(timer) {
  if (!timer.enabled_) return;
  Record& record = timer.recording_.emplace_back();
  record.time.name = name;
  if (timer.device_->info().software) {
    glFinish();
    start_ = std::chrono::steady_clock::now();
  } else {
    record.start = timer.timestamp();
  }
}

PassTimer::Span::~Span() {
  if (!timer_.enabled_) return;
  Record& record = timer_.recording_.back();
  if (record.start) {
    record.end = timer_.timestamp();
  } else {
    glFinish();
    record.time.milliseconds =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count();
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
