#include "toolkit/following/detections.hpp"

namespace fragsight::following {

bool givesDetections(const Spec& spec) {
  return spec.schema.layout == Schema::Layout::Detections &&
         std::ranges::count(spec.schema.fields, Field::Role::Box, &Field::role) > 0;
}

double thresholdOf(const Pipeline& pipeline) {
  const Option& option = *pipeline.spec().find("threshold");
  const Value value = option.get(pipeline.settings());
  return isEmpty(value) ? option.slider(pipeline.settings()).whenEmpty : numberOf(value);
}

double weakThresholdOf(const Pipeline& pipeline) {
  const bool margins = pipeline.spec().find("threshold")->slider(pipeline.settings()).range.highest != 1;
  return margins ? thresholdOf(pipeline) - 0.5 : thresholdOf(pipeline) * 0.4;
}

std::vector<Detection> detectionsIn(const Result& result, const Schema& schema, std::span<const ObjectClass> classes) {
  std::vector<Detection> detections;
  for (const Record& record : schema.records(result, Schema::Purpose::Program)) {
    const auto& box = std::get<Numbers>(schema.withRole(record, Field::Role::Box));
    const Value& given = schema.withRole(record, Field::Role::ClassId);
    const int id = isEmpty(given) ? classes.front().id : static_cast<int>(numberOf(given));
    const auto score = static_cast<float>(numberOf(schema.withRole(record, Field::Role::Score)));
    detections.push_back({{cv::Rect2d(box[0], box[1], box[2], box[3]), score, id},
                          std::ranges::lower_bound(classes, id, {}, &ObjectClass::id)->name});
  }
  return detections;
}

std::vector<cv::Rect2f> boxesOf(std::span<const Detection> detections) {
  std::vector<cv::Rect2f> boxes(detections.size());
  std::ranges::transform(detections, boxes.begin(), [](const Detection& one) { return one.seen.box; });
  return boxes;
}

Drawing drawFollowed(const Spec& spec, const Result& result, cv::Size picture, const Followed& followed) {
  Drawing drawing;
  for (std::size_t i = followed.kept.size(); i-- > 0;) {
    // A detection's drawing starts with its box and its label.
    Drawing own = spec.draw(spec.schema.subset(result, std::span(followed.kept).subspan(i, 1)), picture);
    auto& label = std::get<Label>(own.at(1));
    label.colour = std::get<Polyline>(own.at(0)).colour = colourOfId(followed.ids[i]);
    label.text = fmt::format("#{} {}", followed.ids[i], label.text);
    label.room = 0;
    std::ranges::move(own, std::back_inserter(drawing));
  }
  drawing.insert(drawing.end(), followed.overlay.begin(), followed.overlay.end());
  return drawing;
}

}  // namespace fragsight::following
