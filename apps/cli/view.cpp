#include <memory>
#include <sstream>

#include "apps/cli/pipeline_flags.hpp"
#include "apps/regression/shader_run.hpp"
#include "apps/viewer/viewer.hpp"
#include "engine/fail.hpp"

namespace fragsight::cli {

#if FRAGSIGHT_VIEWER
namespace {

using viewer::Kind;

struct ViewFlags {
  viewer::Settings settings;
  std::string model = "default";
  std::vector<std::string> assignments;
};

void addSizeFlag(CLI::App& command, const std::string& flag, cv::Size& size, const std::string& help) {
  const auto take = [flag, &size](const std::string& text) {
    std::istringstream words(text);
    char cross = 0;
    std::string rest;
    if (!(words >> size.width >> cross >> size.height) || std::tolower(cross) != 'x' || words >> rest ||
        std::min(size.width, size.height) < 16 || std::max(size.width, size.height) > 16384)
      fail(ErrorKind::Argument, "{} {} is not WIDTHxHEIGHT, each from 16 to 16384; write it as 1280x720", flag, text);
  };
  command.add_option_function<std::string>(flag, take, help)->type_name("WxH");
}

void addViewerFlags(CLI::App& command, viewer::Settings& settings) {
  viewer::Playback& playback = settings.playback;
  command.add_option("input", settings.input, "camera:N, a video, an image or a folder")->capture_default_str();
  addExecutorFlag(command, settings.choices.executor);
  addCudaFlag(command, settings.choices.cuda);
  command.option_defaults()->group("Viewer");
  addSizeFlag(command, "--camera-size", playback.cameraSize, "The size to ask of a camera");
  command.add_option("--rate", playback.framesPerSecond, "Frames a second, to ask of a camera or to play files at");
  command.add_flag_function(
      "--play,!--pause", [&playback](std::int64_t count) { playback.playing = count > 0; },
      "By default cameras and videos play, and images wait");
  command.add_flag("--loop", playback.loop, "Start again at the end");
  command.add_option("--frames", settings.frames, "Quit after this many, or at the input's end");
  command.add_option("--inspect", settings.inspected, "Show this intermediate texture")->type_name("NAME");
  command.add_option("--save", settings.folder, "The folder for screenshots and recordings; by default this one");
  command.add_flag("--record", settings.record, "Record from the first frame");
  addSizeFlag(command, "--window", settings.window, "The window's size; by default 1280x800");
  command.add_option("--scale", settings.scale, "The size of text and lines; by default the screen's");
}

void addOwnFlags(CLI::App& command, Kind kind, ViewFlags& flags) {
  viewer::Choices& choices = flags.settings.choices;
  switch (kind) {
    case Kind::People:
      command.add_option("--model", flags.model, "default, paper, or a model file");
      return addDetectorFlags(command, choices.people.options);
    case Kind::Detect:
      command.add_option("--model", flags.model, "A HOG model, as for `fragsight detect`")->required();
      return addDetectorFlags(command, choices.detect.options);
    case Kind::Faces:
      return addFaceFlags(command, flags.model, choices.faces);
    case Kind::Limbs:
      return addLimbFlags(command, choices.limbs);
    case Kind::Track:
      return addTrackerFlags(command, choices.tracker);
    case Kind::Scenes:
      return addSceneFlags(command, flags.model);
    case Kind::Shader:
      command.add_option("pipeline", choices.shader, "The GLSL file")->required();
      command.add_option("--set", flags.assignments, "Give a parameter a value; may repeat")
          ->type_name("NAME=VALUE")
          ->allow_extra_args(false);
  }
}

ExitStatus view(const CLI::App& command, Kind kind, ViewFlags flags) {
  viewer::Choices& choices = flags.settings.choices;
  choices.kind = kind;
  if (kind == Kind::People) choices.people.model = hogModelNamed(flags.model);
  if (kind == Kind::Detect) choices.detect.model = hogModelNamed(flags.model);
  if (kind == Kind::Faces) choices.faceModel = faceModelNamed(flags.model);
  if (kind == Kind::Scenes) choices.sceneModel = sceneModelNamed(flags.model);
  choices.parameters = regression::parseAssignments(flags.assignments);
  for (const Outline& outline : outlinesOf(command)) flags.settings.objects.push_back(outline.quad);
  return viewer::run(flags.settings) ? ExitStatus::Success : ExitStatus::InputFailed;
}

}  // namespace

void addViewCommands(CLI::App& app, ExitStatus& status) {
  constexpr std::array kHelp{"Pedestrians",
                             "Faces and their pose",
                             "Arms, legs and other bars",
                             "Objects that you drag a box around",
                             "The kind of place",
                             "Objects, with a HOG model",
                             "A GLSL pipeline of your own, reloaded when saved"};
  CLI::App& parent = *app.add_subcommand("view", "Watch a pipeline live, in a window")->require_subcommand(1);
  for (std::size_t index = 0; index < kHelp.size(); ++index) {
    const auto kind = static_cast<Kind>(index);
    const auto flags = std::make_shared<ViewFlags>();
    CLI::App& command = *parent.add_subcommand(nameOf(kind), kHelp[index]);
    addOwnFlags(command, kind, *flags);
    addViewerFlags(command, flags->settings);
    command.callback([flags, kind, &command, &status] { status = view(command, kind, *flags); });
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
