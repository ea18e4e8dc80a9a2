#include <fmt/format.h>

#include "passes/cnn/conv_network.hpp"
#include "passes/nn/runner.hpp"

namespace fragsight {
namespace {

/// A layer's numbers as a graph takes them. They are made once, so that pages of all sizes share the weights.
struct LayerValues {
  explicit LayerValues(const ConvLayer& conv)
      : weights(nn::valuesFrom(conv.first ? withRowsAsChannels(*conv.layer) : conv.layer->weights)),
        bias(nn::valuesFrom(conv.layer->bias)),
        gain(nn::valuesFrom(conv.layer->poolingGain)),
        shift(nn::valuesFrom(conv.layer->poolingBias)) {}

  /// The source gives a row of pixels as channels, so the kernel becomes one column.
  static std::vector<float> withRowsAsChannels(const NetworkLayer& layer) {
    std::vector<float> turned;
    for (int channel = 0; channel < layer.channels; ++channel) {
      for (int x = 0; x < layer.kernel; ++x) {
        for (int y = 0; y < layer.kernel; ++y)
          turned.push_back(layer.weights[(channel * layer.kernel + y) * layer.kernel + x]);
      }
    }
    return turned;
  }

  nn::Values weights, bias, gain, shift;
};

nn::Id activated(nn::Graph& graph, nn::Id input, Activation activation) {
  return activation == Activation::None ? input
                                        : graph.apply(activation == Activation::Relu ? "relu" : "tanh", {input});
}

/// Each layer keeps its input's size, or halves it. The windows that reach past the page's edge are dropped later.
nn::Id addLayer(nn::Graph& graph, nn::Id input, const ConvLayer& conv, const LayerValues& values) {
  const NetworkLayer& layer = *conv.layer;
  const cv::Size size = graph[input].size();
  const cv::Size dilation(conv.dilation, conv.dilation);
  graph.naming = conv.name;
  const nn::Window window{.kernel = {conv.columns(), layer.kernel}, .dilation = dilation, .replicates = true};
  nn::Id result =
      activated(graph, graph.convolve(input, {window, 1, values.weights, values.bias}, size), layer.activation);
  if (layer.pooling == Pooling::None) return graph.name(result, conv.name);
  nn::Window quads{{2, 2}, {2, 2}};
  if (conv.keepsOffsets()) {
    graph.name(result, conv.name);
    quads = {.kernel = {2, 2}, .dilation = dilation, .replicates = true};
  }
  result = graph.pool(result, {quads, layer.pooling == Pooling::Max, {{}, size}}, conv.halves ? size / 2 : size);
  const auto isPlain = [](const nn::Values& all, float plain) {
    return std::ranges::count(*all, plain) == std::ssize(*all);
  };
  if (!isPlain(values.gain, 1) || !isPlain(values.shift, 0)) {
    result = graph.apply("multiply", {result, graph.constant({layer.channels, 1, 1}, values.gain)});
    result = graph.apply("add", {result, graph.constant({layer.channels, 1, 1}, values.shift)});
  }
  return graph.name(activated(graph, result, layer.activation), conv.halves ? conv.name : conv.name + "_subsampled");
}

class ShaderNetwork : public ConvNetwork {
 public:
  ShaderNetwork(engine::Workspace& workspace, std::vector<ConvLayer> layers, Head head)
      : workspace_(&workspace),
        layers_(std::move(layers)),
        values_(layers_.begin(), layers_.end()),
        runner_(workspace, {.keepTensors = true}),
        logits_{"logits",
                "cnn/logits.glsl",
                {},
                engine::Defines()
                    .flag("POSE_MANIFOLD", head == Head::PoseManifold)
                    .set("KEYS_PER_POSITION", kKeysPerPosition)} {}

  std::unique_ptr<Job> makeJob() override { return std::make_unique<ShaderJob>(*this); }

  void renderTextures() override {
    constexpr int kCorners = 4;
    if (std::exchange(rendered_, true)) return;
    for (const auto& [name, id] : runner_.keptTensors()) {
      const nn::Node& node = runner_.plan().graph[id];
      const auto conv = std::ranges::find(layers_, name, &ConvLayer::name);
      const bool layered = conv != layers_.end() && !conv->halves;
      const cv::Size size(node.size().width, node.size().height * divideUp(node.shape[1], kChannelsPerGroup));
      runner_.read({"maps", "cnn/maps.glsl", {id}},
                   workspace_->texture(name, {Format::RGBA32UI, layered ? size / 2 : size, layered ? kCorners : 0}),
                   {{"rows", node.size().height}});
    }
  }

 private:
  class ShaderJob : public Job {
   public:
    explicit ShaderJob(ShaderNetwork& network) : network_(&network), list_(network.workspace_->device()) {}

    void start(Pyramid& pyramid, const std::shared_ptr<const WindowPlan>& plan, float floor) override {
      const std::size_t pages = plan->pages().size();
      list_.open(std::size_t{kOutputPairs} * plan->firstPosition(pages));
      for (int page = 0; page < static_cast<int>(pages); ++page)
        network_->run(pyramid.render(page), plan->pages()[page].size, plan->firstPosition(page), floor, list_);
      list_.close();
    }

    bool ready() override { return list_.ready(); }
    std::span<const engine::AppendList::Entry> finish() override { return list_.read(); }

   private:
    ShaderNetwork* network_;
    engine::AppendList list_;
  };

  [[nodiscard]] nn::Graph graphFor(cv::Size page) const {
    nn::Graph graph;
    graph.naming = "pixels";
    // In software, unpacking a place's pixels takes longer than fetching them from a texture.
    nn::Id result = graph.add({nn::Source{"cnn/pixels.glsl", {}, !workspace_->device().info().software},
                               {},
                               {1, layers_[0].layer->kernel, page.height, page.width}});
    for (std::size_t i = 0; i < layers_.size(); ++i) result = addLayer(graph, result, layers_[i], values_[i]);
    graph.outputs = {result};
    return graph;
  }

  void run(const engine::Texture& atlas, cv::Size page, int firstPosition, float floor,
           const engine::AppendList& list) {
    runner_.select(fmt::format("{}x{}", page.width, page.height), [&] { return graphFor(page); });
    runner_.run({.source = std::array<engine::Argument, 2>{{{"page", atlas}, {"pageSize", page}}}});
    rendered_ = false;
    logits_.tensors = runner_.plan().graph.outputs;
    runner_.read(logits_, workspace_->texture("logits", {Format::R32F, page / layers_.back().step}),
                 {{"firstPosition", firstPosition},
                  {"minLogit", floor},
                  {"ListCounter", list.counter()},
                  {"ListEntries", list.entries()}});
  }

  engine::Workspace* workspace_;
  std::vector<ConvLayer> layers_;
  std::vector<LayerValues> values_;
  nn::Runner runner_;
  nn::Runner::Reading logits_;
  bool rendered_ = true;
};

}  // namespace

std::unique_ptr<ConvNetwork> makeShaderNetwork(engine::Workspace& workspace, std::vector<ConvLayer> layers, Head head) {
  return std::make_unique<ShaderNetwork>(workspace, std::move(layers), head);
}

}  // namespace fragsight
