#include "toolkit/media/frame_numbering.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fragsight::media {
namespace {

/// These bound the memory and the numbers, whatever the timestamps are.
constexpr std::size_t kMaxWaiting = 4096;
constexpr double kMaxLost = 1e6;

}  // namespace

void FrameNumbering::sent(std::int64_t time, bool nearDamage) {
  waiting_.insert(time);
  if (waiting_.size() > kMaxWaiting) waiting_.erase(std::prev(waiting_.end()));
  // Frames are lost on both sides of a hole, since they are stored out of order.
  if (nearDamage) damageTimes_.insert({lastSent_.value_or(time), time});
  lastSent_ = time;
  while (damageTimes_.size() > kMaxWaiting) damageTimes_.erase(damageTimes_.begin());
}

void FrameNumbering::refused() {
  ++refusals_;
  framesSinceRefusal_ = 0;
}

int FrameNumbering::lostBefore(std::optional<std::int64_t> time) {
  const bool afterRefusal = framesSinceRefusal_ < 2 * kReach;
  if (afterRefusal) ++framesSinceRefusal_;
  if (!time) return std::exchange(refusals_, 0);
  const auto unseen = static_cast<int>(std::distance(waiting_.begin(), waiting_.lower_bound(*time)));
  waiting_.erase(waiting_.begin(), waiting_.upper_bound(*time));
  const auto distanceTo = [&](std::int64_t other) { return static_cast<double>(other) - static_cast<double>(*time); };
  const double interval = last_ ? -distanceTo(*last_) : period_;
  last_ = time;
  // The damage may be marked at either side of the gap, and a few frames off.
  while (!damageTimes_.empty() && distanceTo(*damageTimes_.begin()) < -interval - kReach * period_)
    damageTimes_.erase(damageTimes_.begin());
  const bool nearDamage = !damageTimes_.empty() && distanceTo(*damageTimes_.begin()) <= kReach * period_;

  const int gap =
      everyPacketComes_ ? 0 : static_cast<int>(std::clamp(std::round(interval / period_) - 1, 0.0, kMaxLost));
  int lost = nearDamage || afterRefusal ? unseen : 0;
  // Where packets have no times of their own, a refusal shows only as a gap.
  if (nearDamage || (refusals_ > 0 && unseen == 0 && waiting_.empty())) lost = std::max(lost, gap);
  if (lost > 0) refusals_ = 0;
  if (lost > kReach / 2) damageTimes_.insert(*time);
  lostLately_ = lost > 0 ? kReach : std::max(lostLately_ - 1, 0);
  // One long interval is no new rate. Rounded timestamps are a little uneven, which a long gap would multiply.
  const auto alike = [&](double other) { return std::abs(interval / other - 1) < 0.15; };
  if (lost == 0 && alike(lastInterval_)) period_ = alike(nominal_) ? nominal_ : interval;
  lastInterval_ = interval;
  return lost;
}

int FrameNumbering::lostAtEnd() {
  const int lost = framesSinceRefusal_ < 2 * kReach ? static_cast<int>(waiting_.size()) : 0;
  waiting_.clear();
  if (lost > 0) refusals_ = 0;
  return lost;
}

bool FrameNumbering::takeUnexplained(bool atEnd) {
  if (!atEnd && framesSinceRefusal_ <= kReach) return false;
  return std::exchange(refusals_, 0) > 0;
}

std::optional<std::int64_t> FrameNumbering::earliest() const {
  return waiting_.empty() ? std::nullopt : std::optional(*waiting_.begin());
}

}  // namespace fragsight::media
