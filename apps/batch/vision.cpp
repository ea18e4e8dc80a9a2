#include "apps/batch/vision.hpp"

#include <fmt/core.h>

#include <deque>
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "apps/batch/rounding.hpp"
#include "apps/media/drawing.hpp"
#include "passes/common/frame.hpp"
#include "passes/limbs/feed.hpp"
#include "passes/scenes/describer.hpp"

namespace fragsight::batch {
namespace {

Json toJson(const cv::Rect2f& box) {
  return {hundredths(box.x), hundredths(box.y), hundredths(box.width), hundredths(box.height)};
}

Json toJson(const Detection& detection) {
  return {{"box", toJson(detection.box)}, {"score", tenThousandths(detection.score)}};
}

Json toJson(const Face& face) {
  Json fields = toJson(Detection{face.box, face.score});
  fields["yaw"] = hundredths(face.yaw);
  fields["roll"] = hundredths(face.roll);
  if (face.pitch) fields["pitch"] = hundredths(*face.pitch);
  return fields;
}

Json toJson(const Limb& limb) {
  const auto& [from, to, width, angle, score, dark] = limb;
  return {{"segment", {hundredths(from.x), hundredths(from.y), hundredths(to.x), hundredths(to.y)}},
          {"width", hundredths(width)},
          {"angle", hundredths(angle)},
          {"score", tenThousandths(score)},
          {"dark", dark}};
}

Json lineOf(Json line, const Track& track) {
  const bool lost = track.state == TrackState::Lost;
  line["id"] = track.id;
  line["state"] = lost ? "lost" : "tracking";
  line["confidence"] = tenThousandths(track.confidence);
  for (const char* field : {"quad", "box", "homography"}) line[field] = nullptr;
  if (lost) return line;
  for (const cv::Point2f corner : track.quad) {
    for (const float value : {corner.x, corner.y}) line["quad"].push_back(hundredths(value));
  }
  line["box"] = toJson(track.box);
  line["homography"] = track.homography.val;
  return line;
}

struct Field {
  const char* name;
  std::vector<const char*> elements{};  ///< Their headers, if it is an array.
};

const Field kBox{"box", {"x", "y", "width", "height"}};

std::vector<Column> columnsOf(std::initializer_list<Field> fields) {
  std::vector<Column> columns;
  for (const auto& [name, elements] : fields) {
    if (elements.empty()) columns.push_back({name, fmt::format("/{}", name)});
    for (int index = 0; const char* header : elements)
      columns.push_back({header, fmt::format("/{}/{}", name, index++)});
  }
  return columns;
}

/// As the library would make it, but on the decoding threads.
cv::Mat greyOf(const cv::Mat& image) {
  if (image.channels() == 1) return image;
  cv::Mat grey;
  cv::cvtColor(image, grey, cv::COLOR_BGR2GRAY);
  return grey;
}

/// `found` gives the list.
template <typename Source, typename Found>
Findings findingsOf(const Source& found, void (*draw)(cv::Mat&, std::span<const Found>)) {
  const auto describe = [found](const Json& frame) {
    std::vector lines(1, frame);
    Json& list = lines[0]["detections"] = Json::array();
    for (const Found& one : found()) list.push_back(toJson(one));
    return lines;
  };
  return {describe, [found, draw](cv::Mat& picture) { draw(picture, found()); }};
}

template <typename Finder, typename Found>
Pipeline detectingPipeline(Finder& finder, void (*draw)(cv::Mat&, std::span<const Found>)) {
  const auto collect = [&finder, draw] { return findingsOf([found = finder.collect()] { return found; }, draw); };
  return {[&finder](const cv::Mat& image) { finder.submit(image); }, collect, kFramesInFlight};
}

}  // namespace

Pipeline pipelineOf(Detector& detector, const HogModel& model) {
  Pipeline pipeline = detectingPipeline(detector, media::drawDetections);
  if (!model.geometry.colour) pipeline.prepare = greyOf;
  pipeline.columns = columnsOf({kBox, {"score"}});
  pipeline.objects = "object";
  return pipeline;
}

Pipeline pipelineOf(FaceDetector& detector) {
  Pipeline pipeline = detectingPipeline(detector, media::drawFaces);
  pipeline.prepare = greyOf;
  pipeline.columns = columnsOf({kBox, {"score"}, {"yaw"}, {"pitch"}, {"roll"}});
  pipeline.objects = "face";
  return pipeline;
}

Pipeline pipelineOf(LimbFinder& finder) {
  const LimbFeed feed(finder);
  const auto collect = [feed] {
    return findingsOf([limbs = feed.collect()] { return limbs.get(); }, media::drawLimbs);
  };
  Pipeline pipeline{[feed](const cv::Mat& prepared) { feed.submit(prepared); }, collect, kFramesInFlight};
  pipeline.prepare = [feed](const cv::Mat& image) { return feed.prepare(image); };
  pipeline.columns = columnsOf({{"segment", {"x1", "y1", "x2", "y2"}}, {"width"}, {"angle"}, {"score"}, {"dark"}});
  pipeline.objects = "limb";
  return pipeline;
}

Pipeline pipelineOf(SceneClassifier& classifier, const SceneModel& model) {
  const auto waiting = std::make_shared<std::vector<cv::Mat>>();
  const auto collect = [&classifier, &names = model.categories(), waiting, scenes = std::deque<Scene>()]() mutable {
    if (scenes.empty())
      std::ranges::move(classifier.classifyAll(std::exchange(*waiting, {})), std::back_inserter(scenes));
    const Scene scene = std::move(scenes.front());
    scenes.pop_front();
    const auto describe = [scene, &names](const Json& frame) {
      std::vector lines(1, frame);
      lines[0]["label"] = scene.label;
      for (std::size_t i = 0; i < names.size(); ++i) lines[0]["scores"][names[i]] = tenThousandths(scene.scores[i]);
      return lines;
    };
    return Findings{describe, [scene, &names](cv::Mat& picture) { media::drawScene(picture, scene, names); }};
  };
  Pipeline pipeline{[waiting](const cv::Mat& square) { waiting->push_back(square); }, collect, SceneDescriber::kBatch};
  pipeline.prepare = [](const cv::Mat& image) {
    checkImage(image);
    return sceneSquareOf(image);
  };
  pipeline.columns = columnsOf({{"label"}});
  for (const std::string& name : model.categories())
    pipeline.columns.push_back({"score_" + name, (Json::json_pointer("/scores") / name).to_string()});
  return pipeline;
}

Pipeline pipelineOf(Tracker& tracker, std::function<std::vector<Track>(const cv::Mat&)> addObjects) {
  const auto tracks = std::make_shared<std::vector<Track>>();
  const auto submit = [&tracker, tracks](const cv::Mat& image) {
    if (tracks->empty()) *tracks = tracker.track(image);  // Otherwise they have just been added.
  };
  const auto collect = [tracks] {
    const std::vector<Track> seen = std::exchange(*tracks, {});
    const auto describe = [seen](const Json& frame) {
      std::vector<Json> lines(seen.size());
      std::ranges::transform(seen, lines.begin(), [&](const Track& track) { return lineOf(frame, track); });
      return lines;
    };
    return Findings{describe, [seen](cv::Mat& picture) { media::drawTracks(picture, seen); }};
  };
  return {.submit = submit,
          .collect = collect,
          .sequence = Sequence::AllInputs,
          .start = [tracks, add = std::move(addObjects)](const cv::Mat& image) { *tracks = add(image); },
          .columns = columnsOf({{"id"},
                                {"state"},
                                {"confidence"},
                                kBox,
                                {"quad", {"x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4"}},
                                {"homography", {"h11", "h12", "h13", "h21", "h22", "h23", "h31", "h32", "h33"}}}),
          .objects = "object"};
}

}  // namespace fragsight::batch
