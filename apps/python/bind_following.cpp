#include <fragsight/associator.hpp>
#include <fragsight/counter.hpp>
#include <fragsight/redactor.hpp>

#include "apps/python/bindings.hpp"
#include "apps/python/lazy.hpp"

namespace fragsight::python {
namespace {

using BoxValues = std::array<float, 4>;
using NamedPoints = std::vector<std::pair<std::string, std::vector<std::array<float, 2>>>>;

cv::Rect2f rectOf(const BoxValues& box) { return {box[0], box[1], box[2], box[3]}; }

std::vector<std::optional<int>> associateFrame(Associator& associator,
                                               const std::vector<std::tuple<BoxValues, float, int>>& detections,
                                               double time, const std::optional<std::array<float, 6>>& motion) {
  std::vector<Observation> observations;
  observations.reserve(detections.size());
  for (const auto& [box, score, classId] : detections) observations.push_back({rectOf(box), score, classId});
  return associator.update(observations, time, motion ? std::optional(cv::Matx23f(motion->data())) : std::nullopt);
}

Counter makeCounter(const NamedPoints& ends, const NamedPoints& corners, double memory) {
  std::vector<CountingLine> lines;
  for (const auto& [name, points] : ends) {
    if (points.size() != 2) fail(ErrorKind::Argument, "the line {} has {} points; give it two", name, points.size());
    lines.push_back({name, {points[0][0], points[0][1]}, {points[1][0], points[1][1]}});
  }
  std::vector<Zone> zones;
  for (const auto& [name, points] : corners) {
    Zone& zone = zones.emplace_back(Zone{name, {}});
    for (const auto& [x, y] : points) zone.corners.emplace_back(x, y);
  }
  return {std::move(lines), std::move(zones), memory};
}

py::list countFrame(Counter& counter, const std::vector<std::tuple<int, BoxValues, std::string>>& given, double time) {
  constexpr std::array kTypes{"forward", "backward", "entered", "left"};
  std::vector<IdentifiedBox> objects;
  objects.reserve(given.size());
  for (const auto& [id, box, className] : given) objects.push_back({id, rectOf(box), className});
  py::list events;
  for (const Event& event : counter.update(objects, time)) {
    events.append(publicClass("Event")(kTypes.at(static_cast<int>(event.type)), event.place, event.id, event.className,
                                       event.time, event.dwell, event.lost));
  }
  return events;
}

std::unique_ptr<Lazy<Redactor>> makeRedactor(const py::dict& keywords) {
  const Options options(keywords);
  const RedactionOptions settings{options.choice<RedactionStyle>("style", {"blur", "pixelate", "solid"}),
                                  options.get<float>("margin"), options.executor()};
  return std::make_unique<Lazy<Redactor>>(
      options, [=](const Context& context) { return std::make_unique<Redactor>(context, settings); });
}

py::object redacted(Lazy<Redactor>& lazy, py::handle image, const std::vector<BoxValues>& given) {
  const Input input(image, Content::Bytes, lazy.maxMegapixels());
  std::vector<cv::Rect2f> boxes(given.size());
  std::ranges::transform(given, boxes.begin(), rectOf);
  return toPython(lazy.use([&](Redactor& redactor) {
    cv::Mat copy = (input.frame != nullptr ? input.frame->pixels() : input.array->values).clone();
    redactor.redact(copy, boxes);
    return copy;
  }));
}

}  // namespace

void bindFollowing(py::module_& module) {
  py::class_<Associator>(module, "Associator", py::module_local())
      .def(py::init([](float threshold, double memory) {
        return Associator({threshold, memory});
      }))
      .def("update", associateFrame);
  py::class_<Counter>(module, "Counter", py::module_local()).def(py::init(&makeCounter)).def("update", countFrame);
  bindLazy<Redactor>(module, "Redactor").def(py::init(&makeRedactor)).def("run", redacted);
}

}  // namespace fragsight::python
