#include "passes/objects/merge.hpp"

#include <cmath>

#include "passes/common/suppression.hpp"

namespace fragsight {
namespace {

struct Candidate : Detection {
  int classId;
  bool partial;  ///< Another view may well see more of it.
  const FrameView* view;
  std::span<const float> keypoints;
};

cv::Point2f pixelOf(const nn::Crop& crop) {
  return {crop.area.width / static_cast<float>(crop.size.width),
          crop.area.height / static_cast<float>(crop.size.height)};
}

cv::Point2f inFrame(const nn::Crop& crop, float x, float y) {
  return crop.area.tl() + cv::Point2f(x * pixelOf(crop).x, y * pixelOf(crop).y);
}

/// Whether the box reaches an edge of its tile that is no edge of the frame.
bool isCutOff(const cv::Rect2f& box, const FrameView& view, cv::Size frame) {
  const cv::Point2f margin = 4 * pixelOf(view.crop);
  const cv::Rect2f part = view.part;
  return (view.part.x > 0 && box.x < part.x + margin.x) || (view.part.y > 0 && box.y < part.y + margin.y) ||
         (view.part.br().x < frame.width && box.br().x > part.br().x - margin.x) ||
         (view.part.br().y < frame.height && box.br().y > part.br().y - margin.y);
}

void addCandidates(std::vector<Candidate>& candidates, cv::Size frame, const FrameView& view,
                   std::span<const float> records, const DetectorDesign& design) {
  const std::size_t length = design.recordLength();
  for (; records.size() >= length; records = records.subspan(length)) {
    const std::span<const float> record = records.first(length);
    if (!std::ranges::all_of(record, [](float number) { return std::abs(number) < 1e9F; })) continue;
    const cv::Rect2f box(inFrame(view.crop, record[0] - (record[2] / 2), record[1] - (record[3] / 2)),
                         inFrame(view.crop, record[0] + (record[2] / 2), record[1] + (record[3] / 2)));
    const auto id = static_cast<int>(record[5]);
    const float side = std::max(box.width, box.height);
    if (side < view.smallest || (box & cv::Rect2f(view.part)).empty() ||
        !std::ranges::binary_search(design.reported, id, {}, &ObjectClass::id))
      continue;
    candidates.push_back({{box, std::min(record[4], 1.0F)},
                          id,
                          side > view.largest || isCutOff(box, view, frame),
                          &view,
                          record.subspan(6)});
  }
}

DetectedObject objectOf(const Candidate& candidate, cv::Size frame, const DetectorDesign& design) {
  DetectedObject object{candidate.box & cv::Rect2f({}, cv::Size2f(frame)), candidate.score, candidate.classId,
                        design.names[candidate.classId]};
  for (auto numbers = candidate.keypoints; !numbers.empty(); numbers = numbers.subspan(3))
    object.keypoints.push_back({inFrame(candidate.view->crop, numbers[0], numbers[1]), numbers[2]});
  return object;
}

}  // namespace

std::vector<DetectedObject> mergeViews(cv::Size frame, std::span<const FrameView> views,
                                       std::span<const std::vector<float>> records, const DetectorDesign& design,
                                       const ObjectOptions& options) {
  std::vector<Candidate> candidates;
  for (std::size_t i = 0; i < views.size(); ++i) addCandidates(candidates, frame, views[i], records[i], design);
  // A whole object beats a part of it, unless the part is far surer.
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const Candidate& candidate) { return candidate.score * (candidate.partial ? 0.5F : 1); });
  const float overlap = options.overlap.value_or(design.overlap);
  const auto suppresses = [&](std::size_t first, std::size_t second) {
    const Candidate& better = candidates[first];
    const Candidate& worse = candidates[second];
    if (better.classId != worse.classId) return false;
    const float shared = (better.box & worse.box).area();
    return shared > overlap * (better.box.area() + worse.box.area() - shared) ||
           (worse.partial && worse.view != better.view && shared > 0.5F * worse.box.area());
  };
  const std::vector<Detection> boxes(candidates.begin(), candidates.end());
  std::vector<DetectedObject> objects;
  for (const std::size_t index : nonMaxSuppressionIndices(boxes, suppresses, boxes.size())) {
    const float height = candidates[index].box.height;
    if (height >= options.minSize.value_or(0) && height <= options.maxSize.value_or(height))
      objects.push_back(objectOf(candidates[index], frame, design));
  }
  std::ranges::stable_sort(objects, std::greater(), &DetectedObject::score);
  objects.resize(std::min<std::size_t>(objects.size(), options.maxDetections.value_or(objects.size())));
  return objects;
}

}  // namespace fragsight
