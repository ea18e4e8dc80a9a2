#include "passes/nn/batcher.hpp"

#include <bit>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "engine/texel_copy.hpp"

namespace fragsight::nn {
namespace {

/// These bound the memory when every frame has sizes of its own.
constexpr std::size_t kMaxWaiting = 6;
constexpr std::size_t kMaxRunning = 4;

constexpr int kRowBits = 24;

}  // namespace

Shape BatchOutputs::shapeOf(std::size_t output) const {
  const Graph& graph = runner_.plan().graph;
  const Shape& shape = graph[graph.outputs.at(output)].shape;
  return {shape.begin() + 1, shape.end()};
}

void BatchOutputs::read(Runner::Reading reading, engine::Texture& target,
                        const std::vector<engine::Argument>& arguments) {
  for (Id& tensor : reading.tensors) tensor = runner_.plan().graph.outputs.at(tensor);
  runner_.read(reading, target, arguments);
}

void BatchOutputs::list(const Runner::Reading& reading, cv::Size texels, std::vector<engine::Argument> arguments) {
  arguments.emplace_back("ListCounter", list_.counter());
  arguments.emplace_back("ListEntries", list_.entries());
  read(reading, scratch_.reshape({Format::R8, texels}), arguments);
}

void BatchOutputs::listMeans(int area) {
  const int channels = productOf(shapeOf(0)) / area;
  expect(channels);
  list({"means", "nn/means.glsl", {0}}, {channels, images}, {{"channels", channels}, {"area", area}});
}

Batcher::Batcher(engine::Workspace& workspace, const NetworkModel& model, const Options& options, Decoder decoder)
    : workspace_(workspace),
      options_(options),
      decoder_(std::move(decoder)),
      exportedBatch_(PictureInput(model).images.value_or(1)),
      inference_(workspace, model, options.network),
      crops_(workspace, "input", "nn/crops.glsl",
             engine::Defines().set("MAX_CROPS", kMaxCrops).set("MAX_TAPS", options.antialias ? 8 : 1)),
      scratch_(workspace.device()) {}

int Batcher::capacityFor(cv::Size size) const {
  // Past this many pixels a large GPU is full, and a batch would only take memory.
  constexpr int kPixels = 6'000'000;
  const engine::Device& device = workspace_.device();
  const int suited = std::max(device.info().software ? 1 : kPixels / size.area(), exportedBatch_);
  const int most = std::min(kMaxCrops, device.limits().textureSize / size.height);
  return static_cast<int>(std::bit_floor<unsigned>(std::clamp(options_.batch.value_or(suited), 1, std::max(most, 1))));
}

Batcher::Waiting& Batcher::waitingFor(cv::Size size) {
  auto found = std::ranges::find(waiting_, size, &Waiting::size);
  if (found == waiting_.end()) {
    if (waiting_.size() < kMaxWaiting) waiting_.push_back({{}, engine::Texture(workspace_.device())});
    found = std::prev(waiting_.end());
    launch(*found);
    found->size = {};  // It stays so if there is no memory.
    found->stack.reshape({Format::RGBA8, {size.width, size.height * capacityFor(size)}});
    engine::clearTexels(found->stack);
    found->size = size;
  }
  waiting_.splice(waiting_.begin(), waiting_, found);
  return waiting_.front();
}

void Batcher::render(const FrameTexture& frame, std::span<const Crop> crops, Waiting& batch) {
  const cv::Size2f size = batch.size;
  std::array<cv::Vec4f, kMaxCrops> mappings{};
  std::ranges::transform(crops, mappings.begin(), [&](const Crop& crop) {
    return cv::Vec4f(crop.area.width / size.width, crop.area.height / size.height, crop.area.x, crop.area.y);
  });
  const engine::UniformType& vec4 = engine::uniformTypeOf(engine::UniformKind::Float, 4, 1);
  const bool folded = frame.size != frame.texture.size;
  std::vector<engine::Argument> arguments{{"frame", frame.texture},
                                          {"frameSize", frame.size},
                                          {"bottomUp", frame.texture.bottomUp},
                                          {"isColour", isColour(frame.texture.format)},
                                          {"mappings", engine::UniformData{&vec4, kMaxCrops, mappings.data()}},
                                          {"cropHeight", batch.size.height},
                                          {"fill", options_.fill}};
  if (folded) arguments.emplace_back("storedWidth", frame.texture.size.width);
  engine::Texture& input = workspace_.texture(
      "input", {Format::RGBA8, {batch.size.width, batch.size.height * static_cast<int>(crops.size())}});
  crops_.variant(folded).run(input, arguments);
  engine::copyTexels(input.view(), batch.stack, {0, batch.size.height * static_cast<int>(batch.members.size())});
}

std::shared_ptr<Batcher::Job> Batcher::add(const FrameTexture& frame, std::span<const Crop> crops) {
  const bool idle = running_.empty();
  auto job = std::make_shared<Job>(Job{std::vector<std::vector<float>>(crops.size()), {}, crops.size()});
  for (std::size_t first = 0, end = 0; first < crops.size(); first = end) {
    Waiting& batch = waitingFor(crops[first].size);
    const std::size_t capacity = capacityFor(batch.size);
    while (end < crops.size() && crops[end].size == batch.size && batch.members.size() + end - first < capacity) ++end;
    render(frame, crops.subspan(first, end - first), batch);
    for (std::size_t crop = first; crop < end; ++crop) batch.members.push_back({job, crop});
    if (batch.members.size() == capacity) launch(batch);
  }
  if (idle) flush();
  return job;
}

void Batcher::flush() {
  for (Waiting& batch : waiting_) launch(batch);
}

void Batcher::launch(Waiting& batch) {
  if (batch.members.empty()) return;
  if (running_.size() == kMaxRunning) takeOldest();
  if (spareLists_.empty()) spareLists_.emplace_back(workspace_.device());
  Running& run = running_.emplace_back(Running{std::exchange(batch.members, {}), std::move(spareLists_.back())});
  spareLists_.pop_back();
  try {
    // Each number of images needs a plan of its own, so there are only a few.
    std::vector<PictureSource::Region> regions(
        roundUp(static_cast<int>(std::bit_ceil(run.members.size())), exportedBatch_));
    for (int i = 0; PictureSource::Region & region : regions)
      region = {batch.stack.size(), cv::Rect({0, batch.size.height * (i++ % capacityFor(batch.size))}, batch.size)};
    inference_.run(batch.stack.view(), regions, batch.size, nullptr);
    BatchOutputs outputs(inference_.runner(), scratch_, run.list, batch.size, static_cast<int>(run.members.size()));
    decoder_(outputs);
    run.list.close();
  } catch (const Error&) {
    // The frame that happens to fill the batch is not the one to blame.
    run.error = std::current_exception();
  }
  workspace_.timer().endFrame();
}

void Batcher::takeOldest() {
  Running run = std::move(running_.front());
  running_.pop_front();
  std::vector<engine::AppendList::Entry> entries;
  try {
    if (!run.error) std::ranges::copy(run.list.read(), std::back_inserter(entries));
  } catch (const Error&) {
    run.error = std::current_exception();
  }
  std::ranges::stable_sort(entries, {}, &engine::AppendList::Entry::key);
  for (const auto& [key, payload] : entries) {
    const auto& [job, crop] = run.members.at(key >> kRowBits);
    job->numbers[crop].push_back(std::bit_cast<float>(payload));
  }
  const std::vector<PassTime> times = workspace_.timer().collect();
  for (const Job* last = nullptr; const auto& [job, crop] : run.members) {
    --job->unfinished;
    if (run.error) job->error = run.error;
    if (std::exchange(last, job.get()) == job.get()) continue;
    for (const PassTime& time : times) engine::addTime(job->times, time);
  }
  spareLists_.push_back(std::move(run.list));
}

bool Batcher::ready(const Job& job) {
  while (job.unfinished > 0) {
    if (running_.empty()) flush();
    if (!running_.front().error && !running_.front().list.ready()) return false;
    takeOldest();
  }
  return true;
}

void Batcher::wait(const Job& job) {
  const auto holdsJob = [&](const Member& member) { return member.job.get() == &job; };
  for (Waiting& batch : waiting_) {
    if (std::ranges::any_of(batch.members, holdsJob)) launch(batch);
  }
  while (job.unfinished > 0) takeOldest();
  if (running_.empty()) flush();
  if (job.error) std::rethrow_exception(job.error);
}

}  // namespace fragsight::nn
