#pragma once

#include <cstdint>
#include <optional>
#include <set>

namespace fragsight::media {

/// Works out from timestamps how many frames damage has cost, so that later ones keep their numbers. A gap counts only
/// near damage, since a phone's video has gaps of its own.
class FrameNumbering {
 public:
  /// No decoder holds back more frames than this.
  static constexpr int kReach = 16;

  /// `period` is the nominal time between frames, in the timestamps' unit. If every packet comes, no gap is a loss.
  explicit FrameNumbering(double period, bool everyPacketComes = false)
      : nominal_(period), period_(period), lastInterval_(period), everyPacketComes_(everyPacketComes) {}

  /// A packet goes to the decoder.
  void sent(std::int64_t time, bool nearDamage);
  /// The decoder has refused a packet.
  void refused();
  /// A frame has come out. Returns the number of frames that are lost just before it.
  int lostBefore(std::optional<std::int64_t> time);
  int lostAtEnd();
  /// Whether a frame comes after it was counted as lost, as one may from a decoder that damage has confused.
  [[nodiscard]] bool isTooLate(std::int64_t time) const { return lostLately_ > 0 && time <= last_; }

  /// Whether a packet was refused some frames ago, and no frame has gone missing since. It says so once.
  bool takeUnexplained(bool atEnd);
  /// The earliest packet that has given no frame yet.
  [[nodiscard]] std::optional<std::int64_t> earliest() const;

 private:
  double nominal_;
  double period_;
  double lastInterval_;
  bool everyPacketComes_;
  int lostLately_ = 0;
  std::optional<std::int64_t> last_;
  std::multiset<std::int64_t> waiting_;
  std::set<std::int64_t> damageTimes_;
  std::optional<std::int64_t> lastSent_;
  int refusals_ = 0;
  int framesSinceRefusal_ = 2 * kReach;
};

}  // namespace fragsight::media
