#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <opencv2/imgproc.hpp>

#include "apps/bench/batch.hpp"
#include "apps/bench/ceilings.hpp"
#include "apps/bench/faces.hpp"
#include "apps/bench/limbs.hpp"
#include "apps/bench/live.hpp"
#include "apps/bench/network.hpp"
#include "apps/bench/people.hpp"
#include "apps/bench/repeatability.hpp"
#include "apps/bench/scenes.hpp"
#include "apps/bench/shader.hpp"
#include "apps/bench/tracker.hpp"
#include "apps/bench/video.hpp"
#include "toolkit/media/sources.hpp"
#include "toolkit/media/video.hpp"

namespace {

using namespace fragsight;

cv::Mat firstFrame(const std::string& input) {
  const media::Source source = media::findSources(input).front();
  cv::Mat frame =
      source.kind == media::Source::Kind::Video ? media::openVideo(source.path)->next() : media::readImage(source.path);
  if (frame.channels() == 1) cv::cvtColor(frame, frame, cv::COLOR_GRAY2BGR);
  return frame;
}

void addChoices(CLI::App& app, const std::string& flag, std::vector<std::string>& choices) {
  app.add_option(flag, choices, "May repeat")->allow_extra_args(false)->check(CLI::IsMember(std::vector(choices)));
}

void addSizes(CLI::App& app, std::vector<int>& sizes) {
  app.add_option("--size", sizes, "WIDTHxHEIGHT; may repeat")
      ->delimiter('x')
      ->type_size(2)
      ->check(CLI::Range(1, 16384));
}

int run(int argc, char** argv) {
  CLI::App app("Times fragsight beside its peers: medians after warm-up.");
  app.fallthrough();
  std::string input;
  bench::Report report;
  bench::BenchSettings settings{report};
  app.add_option("input", input, "A real picture, or a video whose first frame is used")
      ->required()
      ->check(CLI::ExistingFile);
  addChoices(app, "--executor", settings.executors);
  app.add_option("--seconds", settings.seconds, "How long to measure each figure")->check(CLI::Range(0.0, 3600.0));
  app.add_option("--device", settings.device, "As `fragsight info` lists them");
  app.add_flag("!--no-peers", settings.peers, "Leave OpenCV and PyTorch out");
  app.add_option("--python", settings.python, "An interpreter that has PyTorch and fragsight")->capture_default_str();
  std::string json;
  app.add_option("--json", json, "Write the figures to this file too");

  const CLI::App& everything =
      *app.add_subcommand("all", "The default: all but network, keypoints, batch, video and live");
  const CLI::App& ceilings = *app.add_subcommand("ceilings", "Bandwidths, rates and round trips");

  bench::PeopleCases peopleCases;
  CLI::App& people = *app.add_subcommand("people", "The detector");
  addSizes(people, peopleCases.sizes);
  addChoices(people, "--model", peopleCases.models);
  people.add_flag("--from-python", peopleCases.fromPython, "The default model in colour through the module too");

  bench::LimbCases limbCases;
  CLI::App& limbs = *app.add_subcommand("limbs", "The limb finder and the convolver");
  addSizes(limbs, limbCases.sizes);
  addChoices(limbs, "--part", limbCases.parts);
  limbs.add_option("--shrink", limbCases.shrink, "Divide the searched images' sides by this")->check(CLI::Range(1, 8));

  bench::FaceCases faceCases;
  CLI::App& faces = *app.add_subcommand("faces", "The face detector");
  addSizes(faces, faceCases.sizes);
  addChoices(faces, "--model", faceCases.models);
  faces.add_option("--window-stride", faceCases.stride, "4, 2 or 1")->capture_default_str();

  bench::TrackerCases trackerCases;
  CLI::App& tracker = *app.add_subcommand("track", "The tracker");
  addSizes(tracker, trackerCases.sizes);
  tracker.add_option("--objects", trackerCases.objects, "How many to track at once")->check(CLI::Range(1, 32));
  tracker.add_option("--endurance", trackerCases.endurance, "Go on for this many frames, and watch the memory");

  bench::SceneCases sceneCases;
  CLI::App& scenes = *app.add_subcommand("scenes", "Scene features, the nearest word and k-means");
  scenes.add_option("--vectors", sceneCases.vectors, "By default a million with CUDA, else 20,000")
      ->check(CLI::PositiveNumber);
  scenes.add_option("--words", sceneCases.words, "To find the nearest of")->capture_default_str();

  bench::ShaderCases shaderCases;
  CLI::App& shader = *app.add_subcommand("shader", "Users' pipelines: the overhead of a pass, and a warm start");
  addSizes(shader, shaderCases.sizes);
  shader
      .add_option("--pipeline", shaderCases.pipelines, "May repeat; by default the examples, from the checkout's root")
      ->allow_extra_args(false);
  shader.add_option("--chain", shaderCases.chain, "How many passes to measure the overhead over")
      ->check(CLI::Range(1, 255));

  bench::NetworkCases networkCases;
  CLI::App& network = *app.add_subcommand("network", "Any ONNX files, beside ONNX Runtime, PyTorch and ncnn");
  network.add_option("models", networkCases.models, "They take one image")->required()->check(CLI::ExistingFile);
  addSizes(network, networkCases.size);
  network.add_option("--batch", networkCases.batch, "1 for none")->check(CLI::Range(1, 512))->capture_default_str();
  network.add_flag("--layers", networkCases.layers, "Print each layer's time too");

  std::vector<std::string> oxfordSets;
  app.add_subcommand("keypoints", "Not a time: their repeatability beside SIFT's")
      ->add_option("sets", oxfordSets, "Folders of the Oxford affine sets")
      ->required()
      ->check(CLI::ExistingDirectory);

  bench::BatchCases batchCases;
  CLI::App& batch = *app.add_subcommand("batch", "Whole runs beside decoding alone");
  batch.add_option("folder", batchCases.folder, "Of images")->required()->check(CLI::ExistingDirectory);
  batch.add_option("--repeat", batchCases.repeats, "Go through it this many times")->check(CLI::PositiveNumber);
  addChoices(batch, "--command", batchCases.commands);

  bench::VideoCases videoCases;
  CLI::App& video = *app.add_subcommand("video", "Whole commands on clips that are made of the input");
  addSizes(video, videoCases.size);
  video.add_option("--clips", videoCases.clips)->check(CLI::Range(1, 100))->capture_default_str();
  video.add_option("--frames", videoCases.frames, "Of each clip")->check(CLI::PositiveNumber)->capture_default_str();
  addChoices(video, "--command", videoCases.commands);
  video.add_option("--network", videoCases.network, "The model for detect")->capture_default_str();
  addChoices(video, "--decoder", videoCases.decoders);

  bench::LiveCases liveCases;
  CLI::App& live = *app.add_subcommand("live", "detect --ids on live streams that are made of the input");
  addSizes(live, liveCases.size);
  live.add_option("--streams", liveCases.streams)->check(CLI::Range(1, 500))->capture_default_str();
  live.add_option("--length", liveCases.seconds, "The seconds that count")
      ->check(CLI::Range(0.1, 600.0))
      ->capture_default_str();
  live.add_option("--warm-up", liveCases.warmUp, "The seconds before those")
      ->check(CLI::Range(0.0, 600.0))
      ->capture_default_str();
  live.add_option("--network", liveCases.network, "The model")->capture_default_str();
  live.add_option("--decoder", liveCases.decoder)->check(CLI::IsMember({"auto", "software", "hardware"}));
  live.add_option("--names", liveCases.names, "Its classes, if it needs them");
  const CLI::App& identities = *app.add_subcommand("ids", "Giving identities to detections");
  CLI11_PARSE(app, argc, argv);

  const cv::Mat picture = firstFrame(input);
  const DeviceInfo info = Context::headless(settings.device).info();
  fmt::print("{}, OpenGL {}\nUnder each case: the time of each stage on the device, in ms, from a run of its own.\n",
             info.name, info.version);
  const bool all = everything.parsed() || app.get_subcommands().empty();
  if (all || ceilings.parsed()) bench::measureCeilings(settings);
  liveCases.sample = input;
  if (live.parsed()) bench::benchmarkLive(settings, liveCases);
  if (all || identities.parsed()) bench::benchmarkIdentities(settings);
  if (all || people.parsed()) bench::benchmarkPeople(settings, picture, peopleCases);
  if (all || limbs.parsed()) bench::benchmarkLimbs(settings, picture, limbCases);
  if (all || faces.parsed()) bench::benchmarkFaces(settings, picture, faceCases);
  if (all || tracker.parsed()) bench::benchmarkTracker(settings, picture, trackerCases);
  if (all || scenes.parsed()) bench::benchmarkScenes(settings, picture, sceneCases);
  if (all || shader.parsed()) bench::benchmarkShaders(settings, picture, shaderCases);
  if (network.parsed()) bench::benchmarkNetworks(settings, picture, networkCases);
  for (const std::string& folder : oxfordSets) bench::measureRepeatability(settings, folder);
  if (batch.parsed()) bench::benchmarkBatch(settings, batchCases);
  videoCases.sample = input;
  if (video.parsed()) bench::benchmarkVideo(settings, videoCases);
  if (!json.empty()) report.saveJson(json, info.name, info.software);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  // A run takes minutes, so its log should show how far it has come, in order with the peers' lines.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "fragsight-bench: " << error.what() << '\n';
    return 2;
  }
}
