#include <map>
#include <memory>
#include <sstream>

#include "apps/batch/vision.hpp"
#include "apps/cli/runner.hpp"
#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

struct TrackFlags {
  RunFlags run;
  TrackerOptions tracker;
  std::string keypoints = "hessian";
};

/// A --box or a --quad.
struct Outline {
  std::string asTyped;
  std::vector<float> numbers;
};

Outline parseOutline(const std::string& flag, const std::string& text) {
  Outline outline{flag + " " + text, {}};
  std::string spaced = text;
  std::ranges::replace_if(
      spaced, [](char letter) { return std::string_view(",;[]()").find(letter) != std::string_view::npos; }, ' ');
  std::istringstream words(spaced + ' ');
  for (float number = 0; words >> number;) outline.numbers.push_back(number);
  const bool box = flag == "--box";
  if (!words.eof() || outline.numbers.size() != (box ? 4 : 8)) {
    fail(ErrorKind::Argument, "{}: it takes {}", outline.asTyped,
         box ? "four numbers, x,y,width,height" : "eight numbers, x1,y1,x2,y2,x3,y3,x4,y4");
  }
  return outline;
}

/// In the order given, which is that of their ids.
std::vector<Outline> outlinesOf(const CLI::App& command) {
  std::vector<Outline> outlines;
  std::map<std::string, std::size_t> seen;
  for (const CLI::Option* option : command.parse_order()) {
    const std::string flag = option->get_name();
    if (flag == "--box" || flag == "--quad") outlines.push_back(parseOutline(flag, option->results().at(seen[flag]++)));
  }
  if (outlines.empty()) fail(ErrorKind::Argument, "say what to track in the first frame: --box x,y,width,height");
  return outlines;
}

Track add(Tracker& tracker, const cv::Mat& image, const Outline& outline) {
  const std::vector<float>& n = outline.numbers;
  try {
    if (n.size() == 4) return tracker.add(image, cv::Rect2f(n[0], n[1], n[2], n[3]));
    return tracker.add(image, Quad{{{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}, {n[6], n[7]}}});
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", outline.asTyped, error.what());
  }
}

ExitStatus trackObjects(TrackFlags flags, const std::vector<Outline>& outlines) {
  flags.tracker.executor = flags.run.engine.executor;
  if (flags.keypoints == "sift") flags.tracker.keypoints = siftKeypoints;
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

void addTrackCommand(CLI::App& app, ExitStatus& status) {
  const auto flags = std::make_shared<TrackFlags>();
  CLI::App& command = *app.add_subcommand("track", "Follow objects through a video, or images that are one sequence");
  command.add_option("--box", "An object in the first frame; may repeat")->type_name("X,Y,W,H")->take_all();
  command.add_option("--quad", "Or its four corners, in order; may repeat")->type_name("X1,Y1,...,X4,Y4")->take_all();
  command.add_option("--threshold", flags->tracker.threshold, "With less confidence an object is lost; from 0 to 1")
      ->capture_default_str();
  command.add_option("--keypoints", flags->keypoints, "hessian follows SURF, which is patented; sift is OpenCV's")
      ->transform(CLI::IsMember({"hessian", "sift"}, CLI::ignore_case))
      ->capture_default_str();
  command.add_option("--seed", flags->tracker.seed, "The same seed gives the same track")->capture_default_str();
  addCudaFlag(command, flags->tracker.cuda);
  addRunFlags(command, flags->run);
  command.callback([flags, &command, &status] { status = trackObjects(*flags, outlinesOf(command)); });
}

}  // namespace fragsight::cli
