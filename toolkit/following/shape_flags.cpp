#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/following/follower.hpp"

namespace fragsight::following {
namespace {

/// It has no corners unless the text is a name and pairs of numbers.
Zone namedPoints(const std::string& typed) {
  const std::size_t equals = typed.rfind('=');
  if (equals == std::string::npos) return {};
  Zone shape{std::string(trimmed(typed.substr(0, equals))), {}};
  const std::optional<std::vector<float>> numbers = numbersTyped(typed.substr(equals + 1));
  if (shape.name.empty() || !numbers || numbers->size() % 2 != 0) return {};
  for (std::size_t i = 0; i < numbers->size(); i += 2) shape.corners.emplace_back((*numbers)[i], (*numbers)[i + 1]);
  return shape;
}

std::string flagFor(const char* flag, const std::string& name, std::span<const cv::Point2f> points) {
  std::string word = name;
  if (asFileName(name) != name) {
    word.assign(1, '\'');
    for (const char letter : name) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
    word += '\'';
  }
  for (char before = '='; const cv::Point2f& point : points)
    word += fmt::format("{}{:g},{:g}", std::exchange(before, ','), point.x, point.y);
  return fmt::format("{} {}", flag, word);
}

}  // namespace

CountingLine parseLine(const std::string& typed) {
  const auto [name, ends] = namedPoints(typed);
  if (ends.size() != 2)
    fail(ErrorKind::Argument, "--line {}: it takes a name and two points, as in door=10,200,300,200", typed);
  return {name, ends[0], ends[1]};
}

Zone parseZone(const std::string& typed) {
  Zone zone = namedPoints(typed);
  if (zone.corners.size() < 3)
    fail(ErrorKind::Argument, "--zone {}: it takes a name and three corners or more, as in till=0,0,90,0,90,60,0,60",
         typed);
  return zone;
}

std::string flagsFor(const Options& options) {
  Names flags;
  for (const auto& [name, from, to] : options.lines) flags.push_back(flagFor("--line", name, std::array{from, to}));
  for (const auto& [name, corners] : options.zones) flags.push_back(flagFor("--zone", name, corners));
  return fmt::format("{}", fmt::join(flags, " "));
}

}  // namespace fragsight::following
