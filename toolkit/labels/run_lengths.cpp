#include "toolkit/labels/run_lengths.hpp"

#include <fmt/format.h>

namespace fragsight::labels {

std::optional<Runs> decompressRuns(std::string_view text) {
  // A character holds five bits of a signed number, the lowest first, and a sixth that says whether more follow.
  constexpr int kDigit = 32;
  constexpr std::int64_t kLongestRun = std::int64_t{1} << 50;
  Runs runs;
  std::int64_t value = 0;
  std::int64_t weight = 1;
  for (const char character : text) {
    const int code = character - '0';
    if (code < 0 || code >= 2 * kDigit || weight > kLongestRun) return std::nullopt;
    value += weight * (code % kDigit);
    weight *= kDigit;
    if (code >= kDigit) continue;
    if (code >= kDigit / 2) value -= weight;
    // From the fourth on, a number is the difference from the last run of the same kind.
    if (runs.size() >= 3) value += runs[runs.size() - 2];
    if (value < 0 || value > kLongestRun) return std::nullopt;
    runs.push_back(value);
    value = 0;
    weight = 1;
  }
  return weight == 1 ? std::optional(std::move(runs)) : std::nullopt;
}

void readRuns(const Runs& runs, cv::Size size, RunOrder order, Label& label) {
  const std::int64_t pixels = size.empty() ? 0 : std::int64_t{size.width} * size.height;
  const int line = order == RunOrder::ByRows ? size.width : size.height;
  const auto pixelAt = [line](std::int64_t index) {
    return cv::Rect(static_cast<int>(index % line), static_cast<int>(index / line), 1, 1);
  };
  cv::Rect box;
  std::int64_t start = 0;
  std::size_t count = 0;
  for (; count < runs.size() && runs[count] >= 0 && runs[count] <= pixels - start; start += runs[count++]) {
    if (count % 2 == 0 || runs[count] == 0) continue;
    const cv::Rect ends = pixelAt(start) | pixelAt(start + runs[count] - 1);
    // A run that goes on in the next line touches both edges.
    box |= ends.height > 1 ? cv::Rect(0, ends.y, line, ends.height) : ends;
  }
  if (count != runs.size() || start != pixels) {
    label.problem = fmt::format("its mask's runs do not add up to its {}x{} pixels", size.width, size.height);
  } else if (box.empty()) {
    label.problem = "its mask is empty";
  }
  label.box = order == RunOrder::ByRows ? box : cv::Rect(box.y, box.x, box.height, box.width);
}

}  // namespace fragsight::labels
