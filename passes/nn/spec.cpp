#include "passes/nn/spec.hpp"

#include <opencv2/core.hpp>

#include "passes/common/text.hpp"
#include "passes/core/frame_queue.hpp"
#include "passes/core/textures_item.hpp"
#include "passes/nn/options.hpp"

namespace fragsight {
namespace {

/// The model with the outputs that the settings name, in either spelling.
NetworkModel chosenPart(const NetworkSettings& settings) {
  const NetworkModel& model = settings.model.value();
  Names names;
  for (const std::string& name : settings.outputs) {
    const auto own =
        std::ranges::find(model.outputs(), name, [](const TensorInfo& info) { return asFileName(info.name); });
    const std::string& exact = own != model.outputs().end() ? own->name : name;
    if (std::ranges::count(names, exact) == 0) names.push_back(exact);
  }
  return names.empty() ? model : model.withOutputs(names);
}

class NetworkPipeline : public Pipeline {
 public:
  NetworkPipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings)),
        options_(own<NetworkSettings>()),
        model_(chosenPart(options_)),
        inference_(workspace(), model_, options_),
        input_(model_),
        uploader_(workspace(), depth()),
        queue_(workspace(), depth(), [] { return Readbacks(); }) {}

  [[nodiscard]] bool needsColour() const override { return input_.channels > 1; }

  [[nodiscard]] std::vector<Column> namedColumns() const override {
    std::vector<Column> columns;
    for (const TensorInfo& output : model_.outputs())
      columns.push_back({asFileName(output.name) + "_mean", "textures", asFileName(output.name)});
    return columns;
  }

  [[nodiscard]] Names textureNames() override { return inference_.tensorNames(); }

  [[nodiscard]] TextureView texture(std::string_view name) override {
    const engine::Device::Scope scope(workspace().device());
    return inference_.texture(name).view();
  }

  [[nodiscard]] TextureLayout layoutOf(std::string_view name) override {
    TextureLayout layout(texture(name));
    inference_.picturesOf(name).describe(layout);
    return layout;
  }

 private:
  struct Readbacks {
    std::vector<engine::Readback> each;
    std::vector<int> channels;
    engine::Fence done;
  };

  void start(const Frame& frame) override {
    queue_.push([&](auto& slot) {
      const auto [picture, size] = uploader_.textureOf(frame, needsColour());
      inference_.run(picture, std::array{nn::PictureSource::Region{size, {{}, cv::Size2f(size)}}},
                     inference_.sizeFor(size), nullptr);
      auto& [each, channels, done] = slot.list;
      channels.clear();
      for (const TensorInfo& output : model_.outputs()) {
        if (each.size() == channels.size()) each.emplace_back(workspace().device());
        each[channels.size()].start(inference_.texture(output.name).view());
        channels.push_back(inference_.picturesOf(output.name).lengths[2]);
      }
      done = engine::Fence(workspace().device());
    });
  }

  bool finished() override { return queue_.oldest().list.done.passed(); }

  Result finish() override {
    auto& [each, channels, done] = queue_.pop().list;
    setPassTimes(queue_.passTimes());
    TexturesItem item{{}, passTimes()};
    for (std::size_t i = 0; i < channels.size(); ++i) {
      // One channel is a grey picture, and three are an opaque one.
      const cv::Mat read = each[i].finish();
      cv::Mat texels;
      if (channels[i] == 1) {
        cv::extractChannel(read, texels, 0);
      } else {
        read.copyTo(texels);
      }
      if (channels[i] == 3) texels += cv::Scalar(0, 0, 0, 1);
      item.textures.push_back(
          {asFileName(model_.outputs()[i].name), channels[i] == 1 ? Format::R32F : Format::RGBA32F, texels});
    }
    return Result(std::vector{std::move(item)});
  }

  const NetworkSettings& options_;
  NetworkModel model_;
  nn::Inference inference_;
  nn::PictureInput input_;
  FrameUploader uploader_;
  FrameQueue<void, Readbacks> queue_;
};

std::vector<Option> networkOptions() {
  using Own = NetworkSettings;
  std::vector<Option> options = withEngineOptions<Own>(
      {bound<Own>(&Own::pixels, nn::pixelsOption()), bound<Own>(&Own::order, nn::orderOption()),
       bound<Own>(
           &Own::inputSize,
           nn::inputSizeOption("Pictures are stretched to this; by default the model's size, or else their own")),
       bound<Own>(&Own::outputs, {.name = "outputs",
                                  .flag = "--tensor",
                                  .help = "A tensor to give in the place of the model's outputs",
                                  .syntax = "NAME",
                                  .parse = [](const Names& typed) { return Value(typed); }}),
       bound<Own>(&Own::precision, nn::precisionOption()),
       bound<Own>(&Own::fuse, {.name = "fuse",
                               .flag = "--fuse,!--no-fuse",
                               .help = "Without fusion every step is a pass, and has a tensor to look at"}),
       bound<Own>(&Own::maxMegabytes,
                  {.name = "max_megabytes",
                   .flag = "--max-megabytes",
                   .help = "The most memory that the tensors and weights may take on the device"})});
  addTimeFlag(options);
  return options;
}

}  // namespace

const Spec& networkSpec() {
  static const Spec kSpec{
      .name = "network",
      .verb = "apply",
      .help = "Use any convolutional network from an ONNX file",
      .details =
          "It gives the outputs for a picture as textures, by name, which suits masks, depth and restored pictures. "
          "`Network` gives them as tensors.",
      .type = "ImageNetwork",
      .method = "apply",
      // One frame's tensors are small, and the inspector shows them all.
      .defaults = NetworkSettings{{.keepTensors = true}},
      .model = nn::networkModelSpec<NetworkSettings>("An ONNX file"),
      .options = networkOptions(),
      .schema = texturesSchema(),
      .make = construct<NetworkPipeline>};
  return kSpec;
}

}  // namespace fragsight
