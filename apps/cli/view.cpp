#include <memory>

#include "apps/cli/commands.hpp"
#include "apps/cli/following_flags.hpp"
#include "apps/cli/pipeline_flags.hpp"
#include "apps/viewer/viewer.hpp"
#include "engine/fail.hpp"
#include "toolkit/following/detections.hpp"

namespace fragsight::cli {

#if FRAGSIGHT_VIEWER
namespace {

void addSizeFlag(CLI::App& command, const std::string& flag, cv::Size& size, const std::string& help) {
  const auto take = [flag, &size](const std::string& text) {
    size = sizeTyped(text).value_or(cv::Size());
    if (std::min(size.width, size.height) < 16 || std::max(size.width, size.height) > 16384)
      fail(ErrorKind::Argument, "{} {} is not WIDTHxHEIGHT, each from 16 to 16384; write it as 1280x720", flag, text);
  };
  command.add_option_function<std::string>(flag, take, help)->type_name("WxH");
}

void addViewerFlags(CLI::App& command, viewer::ViewerOptions& options) {
  viewer::Playback& playback = options.playback;
  command.add_option("source", options.input, "camera:N, a URL, a pipe, a video, an image or a folder")
      ->capture_default_str();
  command.option_defaults()->group("Viewer");
  addSizeFlag(command, "--camera-size", playback.cameraSize, "The size to ask of a camera");
  command.add_option("--rate", playback.framesPerSecond, "Frames a second, to ask of a camera or to play files at");
  command.add_flag_function(
      "--play,!--pause", [&playback](std::int64_t count) { playback.playing = count > 0; },
      "By default cameras and videos play, and images wait");
  command.add_flag("--loop", playback.loop, "Start again at the end");
  command.add_option("--frames", options.frames, "Quit after this many, or at the input's end");
  command.add_option("--inspect", options.inspected, "Show this intermediate texture")->type_name("NAME");
  command.add_option("--save", options.folder, "The folder for screenshots and recordings; by default this one");
  command.add_flag("--record", options.record, "Record from the first frame");
  addSizeFlag(command, "--window", options.window, "The window's size; by default 1280x800");
  command.add_option("--scale", options.scale, "The size of text and lines; by default the screen's");
}

/// The command that opens the viewer on one pipeline of the catalogue.
class ViewCommand {
 public:
  ViewCommand(CLI::App& command, const Spec& spec) : flags_(command, spec, PipelineFlags::Use::Viewer) {
    // The user may switch to a pipeline that uses CUDA.
    if (spec.find("cuda") == nullptr) addCudaFlag(command, options_.selection.cuda);
    if (following::givesDetections(spec)) addFollowingFlags(command, options_.following);
    if (spec.source) {
      addBindingFlag(command, options_.boundInputs);
      addSizeFlag(command, "--size", options_.blankSize, "Run without an input, at this size");
    }
    addViewerFlags(command, options_);
    if (spec.source) command.get_option("--size")->excludes("source");
  }

  /// Throws if the viewer cannot start.
  ExitStatus run() {
    viewer::Selection& selection = options_.selection;
    selection.spec = &flags_.spec();
    const Settings& settings = selection.settings[selection.spec] = flags_.settings();
    const Option& executor = *selection.spec->find("executor");
    selection.executor = static_cast<Executor>(indexOfChoice(executor.name, executor.choices, executor.get(settings)));
    selection.cuda = flags_.cuda().value_or(selection.cuda);
    options_.objects = flags_.outlines();
    return viewer::run(options_) ? ExitStatus::Success : ExitStatus::InputFailed;
  }

 private:
  PipelineFlags flags_;
  viewer::ViewerOptions options_;
};

}  // namespace

void addViewCommands(CLI::App& app, ExitStatus& status) {
  CLI::App& parent = *app.add_subcommand("view", "Watch a pipeline live, in a window")->require_subcommand(1);
  for (const Spec* spec : commands()) {
    CLI::App& command = *parent.add_subcommand(spec->name, helpFor(*spec));
    const auto view = std::make_shared<ViewCommand>(command, *spec);
    command.callback([view, &status] { status = view->run(); });
  }
}
#else
void addViewCommands(CLI::App& app, ExitStatus& /*status*/) {
  app.add_subcommand("view", "Watch a pipeline live (needs the full build)")->prefix_command()->callback([] {
    fail(ErrorKind::Argument, "view needs the full build; make that with ./run build, or set FRAGSIGHT_VIEWER");
  });
}
#endif

}  // namespace fragsight::cli
