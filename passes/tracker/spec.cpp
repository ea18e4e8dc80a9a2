#include "passes/tracker/spec.hpp"

#include "passes/tracker/boosting.hpp"

namespace fragsight {
namespace {

Option keypointsOption() {
  static const Names kChoices{"hessian", "sift"};
  const auto get = [](const TrackerOptions& own) { return kChoices[own.keypoints ? 1 : 0]; };
  const auto set = [](TrackerOptions& own, const Value& value) {
    own.keypoints = indexOfChoice("keypoints", kChoices, value) == 1 ? siftKeypoints : KeypointSource();
  };
  return bound<TrackerOptions>({.name = "keypoints",
                                .flag = "--keypoints",
                                .help = "hessian follows SURF, which is patented; sift is OpenCV's",
                                .choices = kChoices},
                               Option::Type::Choice, get, set);
}

std::vector<Option> trackerOptions() {
  using Own = TrackerOptions;
  return withEngineOptions<Own>(
      {bound<Own>(&Own::method, {.name = "method",
                                 .flag = "--method",
                                 .help = "keypoints suits flat objects, and correlation any; auto uses both",
                                 .choices = {"auto", "keypoints", "correlation"}}),
       bound<Own>(&Own::threshold, {.name = "threshold",
                                    .flag = "--threshold",
                                    .help = "With less confidence an object is lost; from 0 to 1",
                                    .noun = "the threshold",
                                    .range = {0, 1},
                                    .live = true,
                                    .slider = sliderOver(0, 1)}),
       bound<Own>(&Own::classifiers, {.name = "classifiers",
                                      .help = "The classifiers for each object; each knows one keypoint",
                                      .noun = "the number of classifiers",
                                      .range = {12, 1024}}),
       bound<Own>(&Own::selectors, {.name = "selectors", .help = "The features that each classifier chooses"}),
       bound<Own>(&Own::features, {.name = "features",
                                   .help = "The Haar features that the classifiers choose from",
                                   .noun = "the number of features",
                                   .range = {16, kMaxFeatures}}),
       bound<Own>(&Own::samples, {.name = "samples",
                                  .help = "The keypoints that each object learns from in a frame",
                                  .noun = "the number of samples",
                                  .range = {12, kMaxSamples}}),
       bound<Own>(&Own::seed, {.name = "seed", .flag = "--seed", .help = "The same seed gives the same track"}),
       keypointsOption()});
}

bool isSeen(const Track& track) { return track.state == TrackState::Tracking; }

Numbers flattened(std::span<const cv::Point2f> points) {
  Numbers numbers;
  for (const cv::Point2f point : points) numbers.insert(numbers.end(), {point.x, point.y});
  return numbers;
}

Schema trackSchema() {
  using Type = Field::Type;
  return described<Track>(
      {.layout = Schema::Layout::LineEach,
       .type = "Track",
       .help = "One object in one frame. While it is lost, the geometry is where it was last seen. `quad` (4x2) holds "
               "the corners that were given, and `box` lies around them. `homography` (3x3) leads from the image in "
               "which the object was added to this one. `keypoints` (Nx2) are those recognised as the object's. Here, "
               "as in OpenCV, (0, 0) is the centre of the first pixel.",
       .objects = "object",
       .columnOrder = {"id", "state", "confidence", "box", "quad", "homography"}},
      {{{"id", Type::Integer, Field::Role::Id}, &Track::id},
       {{.name = "state", .type = Type::Text, .choices = {"tracking", "lost"}},
        [](const Track& track) { return std::string(isSeen(track) ? "tracking" : "lost"); }},
       {scoreField("confidence"), &Track::confidence},
       {{.name = "quad",
         .type = Type::Points,
         .decimals = 2,
         .parts = {"x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4"}},
        [](const Track& track) { return flattened(track.quad); },
        isSeen},
       {boxField(), &Track::box, isSeen},
       {{.name = "homography",
         .type = Type::Matrix,
         .parts = {"h11", "h12", "h13", "h21", "h22", "h23", "h31", "h32", "h33"}},
        [](const Track& track) { return Numbers(std::begin(track.homography.val), std::end(track.homography.val)); },
        isSeen},
       {{.name = "keypoints", .type = Type::Points, .written = false},
        [](const Track& track) { return flattened(track.keypoints); }}});
}

/// Each object has a colour of its own, and a dot on its first corner. A lost one is thin and grey.
Drawing drawTracks(const Result& result, cv::Size /*picture*/) {
  const std::array<cv::Scalar, 6> colours{
      {{80, 230, 40}, {0, 200, 255}, {255, 190, 60}, {230, 110, 255}, {90, 130, 255}, {220, 240, 120}}};
  const cv::Point2f toCorner(0.5F, 0.5F);  // The tracker counts from the first pixel's centre.
  Drawing drawing;
  for (const Track& track : result.items<Track>()) {
    const bool seen = isSeen(track);
    const cv::Scalar colour = seen ? colours[track.id % colours.size()] : cv::Scalar::all(170);
    std::vector<cv::Point2f> quad;
    for (const cv::Point2f corner : track.quad) quad.push_back(corner + toCorner);
    drawing.emplace_back(Polyline{.points = quad, .colour = colour, .thickness = seen ? 2.F : 1.F});
    if (seen) drawing.emplace_back(Dot{quad[0], colour, 4.5F});
    for (const cv::Point2f keypoint : track.keypoints) drawing.emplace_back(Dot{keypoint + toCorner, colour});
    const cv::Point2f top = std::ranges::min(quad, {}, [](cv::Point2f corner) { return corner.y + corner.x / 8; });
    drawing.emplace_back(
        Label{fmt::format("#{} {}", track.id, seen ? fmt::format("{:.2f}", track.confidence) : "lost"), top, colour});
  }
  return drawing;
}

}  // namespace

const Spec& trackSpec() {
  static const Spec kSpec{.name = "track",
                          .help = "Follow objects through a video, or images that are one sequence",
                          .details =
                              "It says when an object is lost, and finds it again when it comes back. Objects can be "
                              "added and removed between any two frames. Results are in order of id.",
                          .type = "Tracker",
                          .method = "track",
                          .history = Spec::History::Objects,
                          .defaults = TrackerOptions(),
                          .options = trackerOptions(),
                          .schema = trackSchema(),
                          .draw = drawTracks,
                          .layOut = [](const Settings& /*settings*/, std::string_view /*name*/,
                                       TextureLayout& layout) { layout.colours = false; },
                          .make = makeTrackerPipeline};
  return kSpec;
}

}  // namespace fragsight
