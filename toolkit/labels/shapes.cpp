#include "toolkit/labels/shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "passes/common/text.hpp"

namespace fragsight::labels {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

cv::Rect2d centredOn(cv::Point2d centre, double width, double height) {
  return {centre.x - width / 2, centre.y - height / 2, width, height};
}

}  // namespace

std::optional<cv::Rect2d> boxAround(std::span<const double> coordinates) {
  if (coordinates.empty() || coordinates.size() % 2 != 0) return std::nullopt;
  cv::Point2d topLeft(coordinates[0], coordinates[1]);
  cv::Point2d bottomRight = topLeft;
  for (std::size_t i = 2; i < coordinates.size(); i += 2) {
    topLeft = {std::min(topLeft.x, coordinates[i]), std::min(topLeft.y, coordinates[i + 1])};
    bottomRight = {std::max(bottomRight.x, coordinates[i]), std::max(bottomRight.y, coordinates[i + 1])};
  }
  return cv::Rect2d(topLeft, bottomRight);
}

cv::Rect2d boxAroundTurned(const cv::Rect2d& box, double degrees) {
  if (degrees == 0) return box;
  const double cosine = std::cos(degrees * kRadiansPerDegree);
  const double sine = std::sin(degrees * kRadiansPerDegree);
  return centredOn((box.tl() + box.br()) / 2, std::abs(box.width * cosine) + std::abs(box.height * sine),
                   std::abs(box.width * sine) + std::abs(box.height * cosine));
}

cv::Rect2d boxAroundEllipse(cv::Point2d centre, cv::Size2d radii, double degrees) {
  const double cosine = std::cos(degrees * kRadiansPerDegree);
  const double sine = std::sin(degrees * kRadiansPerDegree);
  return centredOn(centre, 2 * std::hypot(radii.width * cosine, radii.height * sine),
                   2 * std::hypot(radii.width * sine, radii.height * cosine));
}

void joinGroups(std::vector<Label>& labels) {
  std::vector<Label> joined;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (Label& label : labels) {
    if (!label.group.empty() && !label.open && label.problem.empty()) {
      const auto [place, fresh] = places.try_emplace({label.className, label.group}, joined.size());
      if (!fresh) {
        joined[place->second].box |= label.box;
        continue;
      }
    }
    joined.push_back(std::move(label));
  }
  labels = std::move(joined);
}

void dropOpenShapes(Truth& truth) {
  std::vector<std::string> origins;
  for (ImageLabels& image : truth.images) {
    for (const Label& label : image.labels) {
      if (label.open) origins.push_back(label.origin);
    }
    std::erase_if(image.labels, [](const Label& label) { return label.open; });
  }
  if (origins.empty()) return;
  truth.notes.push_back(fmt::format("{} passed over, since points and lines give no box ({})",
                                    counted(origins.size(), "shape"), listSome(origins, 1)));
}

}  // namespace fragsight::labels
