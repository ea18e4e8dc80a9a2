#include "apps/bench/network.hpp"

#include <opencv2/imgproc.hpp>

#include "apps/bench/memory_gauge.hpp"
#include "apps/bench/peer_script.hpp"
#include "apps/bench/timing.hpp"
#include "apps/bench/whole_runs.hpp"
#include "passes/nn/inference.hpp"

namespace fragsight::bench {
namespace {

void timeBatch(const BenchSettings& settings, const Context& context, Network& network, const std::string& path,
               const cv::Mat& image, int batch) {
  // Each image has pixels of its own, in a grid on one texture.
  const int across = cvCeil(std::sqrt(batch));
  cv::Mat sheet;
  cv::cvtColor(cv::repeat(image, divideUp(batch, across), across), sheet, cv::COLOR_BGR2RGBA);
  engine::Texture texture(deviceOf(context));
  texture.assign(Format::RGBA8, sheet);
  Network::Regions input{texture.view(), {}};
  for (int i = 0; i < batch; ++i)
    input.regions.emplace_back(cv::Rect({i % across * image.cols, i / across * image.rows}, image.size()));
  const double time = median(timeCalls(settings.seconds, [&] {
    network.render(input);
    engine::Fence(deviceOf(context)).wait();
  }));
  settings.report.add({fmt::format("a batch of {} on the device", batch), path, time});
}

void timeNetwork(const BenchSettings& settings, const std::string& file, const std::string& path, const cv::Mat& image,
                 const NetworkCases& cases) {
  NetworkOptions options{.executor = executorNamed(path), .inputSize = image.size()};
  const auto start = [&](const Context& context) {
    Network network(context, NetworkModel::load(file), options);
    network.run(image);
    return network;
  };
  start(Context::headless(settings.device));  // It fills the driver's cache of shaders.
  const Context context = Context::headless(settings.device);
  const MemoryGauge memory(context);
  const engine::Device::Scope scope(deviceOf(context));
  std::optional<Network> network;
  const double starting = 1000 * measureSeconds([&] { network = start(context); });
  const auto run = [&] { network->run(image); };
  const double whole = median(timeCalls(settings.seconds, run));
  settings.report.add({.subject = "one image", .path = path, .value = whole, .megabytes = memory.megabytes()});
  settings.report.add(
      {"one image in flight", path, timeInFlight(*network, image, options.framesInFlight, settings.seconds)});
  settings.report.add({"warm start", path, starting});
  if (cases.batch > 1) timeBatch(settings, context, *network, path, image, cases.batch);
  if (!cases.layers) return;
  options.timePasses = true;
  network = start(context);
  fmt::print("    {}\n", timeStages(*network, settings.seconds / 2, run));
}

}  // namespace

void benchmarkNetworks(const BenchSettings& settings, const cv::Mat& picture, const NetworkCases& cases) {
  std::vector<ScriptCase> done;
  for (const std::string& file : cases.models) {
    const nn::PictureInput input(NetworkModel::load(file));
    cv::Mat image;
    cv::resize(picture, image,
               cases.size.empty() ? input.size.value_or(cv::Size(640, 640)) : cv::Size(cases.size[0], cases.size[1]));
    const std::string title =
        fmt::format("Network {}, {}x{}", std::filesystem::path(file).stem().string(), image.cols, image.rows);
    settings.report.begin(title);
    for (const std::string& executor : settings.executors) timeNetwork(settings, file, executor, image, cases);
    const nlohmann::json header{{"work", title},
                                {"model", file},
                                {"channels", input.channels},
                                {"channels_last", input.channelsLast},
                                {"batch", cases.batch}};
    done.push_back({header, image});
  }
  if (!settings.peers) return;
  runPeerScript(settings, "onnxruntime", "network_onnxruntime.py", done);
  runPeerScript(settings, "torch", "network_torch.py", done);
  runPeerScript(settings, "ncnn", "network_ncnn.py", done);
}

}  // namespace fragsight::bench
