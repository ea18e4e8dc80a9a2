#include <map>
#include <memory>
#include <sstream>

#include "apps/batch/vision.hpp"
#include "apps/cli/pipeline_flags.hpp"
#include "apps/cli/runner.hpp"
#include "engine/fail.hpp"
#include "passes/tracker/pose.hpp"

namespace fragsight::cli {
namespace {

struct TrackFlags {
  RunFlags run;
  TrackerOptions tracker;
};

Outline parseOutline(const std::string& flag, const std::string& text) {
  const std::string asTyped = flag + " " + text;
  std::vector<float> n;
  std::string spaced = text;
  std::ranges::replace_if(
      spaced, [](char letter) { return std::string_view(",;[]()").find(letter) != std::string_view::npos; }, ' ');
  std::istringstream words(spaced + ' ');
  for (float number = 0; words >> number;) n.push_back(number);
  const bool box = flag == "--box";
  if (!words.eof() || n.size() != (box ? 4 : 8)) {
    fail(ErrorKind::Argument, "{}: it takes {}", asTyped,
         box ? "four numbers, x,y,width,height" : "eight numbers, x1,y1,x2,y2,x3,y3,x4,y4");
  }
  if (box) return {asTyped, quadOf(cv::Rect2f(n[0], n[1], n[2], n[3]))};
  return {asTyped, {{{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}, {n[6], n[7]}}}};
}

Track add(Tracker& tracker, const cv::Mat& image, const Outline& outline) {
  try {
    return tracker.add(image, outline.quad);
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", outline.asTyped, error.what());
  }
}

ExitStatus trackObjects(TrackFlags flags, const std::vector<Outline>& outlines) {
  if (outlines.empty()) fail(ErrorKind::Argument, "say what to track in the first frame: --box x,y,width,height");
  flags.tracker.executor = flags.run.engine.executor;
  const Context context = contextFor(flags.run, flags.tracker.cuda);
  Tracker tracker(context, flags.tracker);
  const auto addObjects = [&](const cv::Mat& image) {
    std::vector<Track> added(outlines.size());
    std::ranges::transform(outlines, added.begin(),
                           [&](const Outline& outline) { return add(tracker, image, outline); });
    return added;
  };
  return runPipeline(flags.run, batch::pipelineOf(tracker, addObjects));
}

}  // namespace

std::vector<Outline> outlinesOf(const CLI::App& command) {
  std::vector<Outline> outlines;
  std::map<std::string, std::size_t> seen;
  for (const CLI::Option* option : command.parse_order()) {
    const std::string flag = option->get_name();
    if (flag == "--box" || flag == "--quad") outlines.push_back(parseOutline(flag, option->results().at(seen[flag]++)));
  }
  return outlines;
}

void addTrackerFlags(CLI::App& command, TrackerOptions& tracker) {
  const auto takeKeypoints = [&tracker](const std::string& name) {
    if (name == "sift") tracker.keypoints = siftKeypoints;
  };
  command.add_option("--box", "An object in the first frame; may repeat")->type_name("X,Y,W,H")->take_all();
  command.add_option("--quad", "Or its four corners, in order; may repeat")->type_name("X1,Y1,...,X4,Y4")->take_all();
  command.add_option("--threshold", tracker.threshold, "With less confidence an object is lost; from 0 to 1")
      ->capture_default_str();
  command
      .add_option_function<std::string>("--keypoints", takeKeypoints,
                                        "hessian follows SURF, which is patented; sift is OpenCV's")
      ->transform(CLI::IsMember({"hessian", "sift"}, CLI::ignore_case))
      ->default_str("hessian");
  command.add_option("--seed", tracker.seed, "The same seed gives the same track")->capture_default_str();
}

void addTrackCommand(CLI::App& app, ExitStatus& status) {
  const auto flags = std::make_shared<TrackFlags>();
  CLI::App& command = *app.add_subcommand("track", "Follow objects through a video, or images that are one sequence");
  addTrackerFlags(command, flags->tracker);
  addCudaFlag(command, flags->tracker.cuda);
  addRunFlags(command, flags->run);
  command.callback([flags, &command, &status] { status = trackObjects(*flags, outlinesOf(command)); });
}

}  // namespace fragsight::cli
