#include "passes/cnn/dense_network.hpp"

namespace fragsight {
namespace {

constexpr int kCorners = 4;

engine::Defines definesFor(const DenseLayer& dense) {
  return engine::Defines()
      .set("ROWS", dense.layer->kernel)
      .set("COLUMNS", dense.columns())
      .set("INPUT_GROUPS", dense.inputGroups())
      .set("DILATION", dense.dilation)
      .set("ACTIVATION", static_cast<int>(dense.layer->activation))
      .set("SUBSAMPLING", static_cast<int>(dense.layer->subsampling))
      .unroll("EACH_CORNER", kCorners)
      .unroll("EACH_LANE", dense.first ? dense.layer->kernel : kMapsPerGroup);
}

/// A row for each group of maps, and a texel for each lane of each term.
cv::Mat weightTable(const DenseLayer& dense) {
  cv::Mat table(dense.outputGroups(), dense.terms() * kMapsPerGroup, CV_32SC4);
  for (int map = 0; map < table.rows * kMapsPerGroup; ++map) {
    for (int x = 0; x < table.cols; ++x) {
      table.ptr<std::uint16_t>(map / kMapsPerGroup, x)[map % kMapsPerGroup] =
          dense.weight(map, x / kMapsPerGroup, x % kMapsPerGroup);
    }
  }
  return table;
}

class ShaderLayer {
 public:
  ShaderLayer(engine::Workspace& workspace, DenseLayer dense)
      : workspace_(&workspace),
        dense_(std::move(dense)),
        convolve_(workspace, dense_.name, "cnn/convolve.glsl", definesFor(dense_).flag("PIXELS", dense_.first)),
        subsample_(workspace, dense_.name, "cnn/subsample.glsl", definesFor(dense_).flag("PIXELS", false)),
        weights_(workspace.device()),
        constants_(workspace.device()) {
    weights_.assign(Format::RGBA32UI, weightTable(dense_));
    const std::vector<float> constants = dense_.constants(dense_.outputGroups() * kMapsPerGroup);
    constants_.assign(Format::RGBA32F, cv::Mat(constants).reshape(4, 3));
  }

  const engine::Texture& run(const engine::Texture& input, cv::Size sheet) {
    const cv::Size size = sheet / dense_.step;
    const int groups = dense_.outputGroups();
    engine::Texture& maps = workspace_->texture(
        dense_.name, {Format::RGBA32UI, {size.width / 2, size.height / 2 * groups}, dense_.halves ? 0 : kCorners});
    convolve_.run(maps, {{"maps", input}, {"mapSize", size}, {"weights", weights_}, {"constants", constants_}});
    if (!dense_.keepsOffsets()) return maps;
    engine::Texture& subsampled =
        workspace_->texture(dense_.name + "_subsampled", {Format::RGBA32UI, {size.width, size.height * groups}});
    subsample_.run(subsampled, {{"maps", maps}, {"mapSize", size}, {"constants", constants_}});
    return subsampled;
  }

  [[nodiscard]] int step() const { return dense_.step; }

 private:
  engine::Workspace* workspace_;
  DenseLayer dense_;
  engine::Pass convolve_;
  engine::Pass subsample_;
  engine::Texture weights_;
  engine::Texture constants_;
};

class ShaderNetwork : public DenseNetwork {
 public:
  ShaderNetwork(engine::Workspace& workspace, std::vector<DenseLayer> layers, Head head)
      : workspace_(&workspace),
        list_(workspace, "logits", "cnn/logits.glsl",
              engine::Defines()
                  .flag("PIXELS", false)
                  .flag("POSE_MANIFOLD", head == Head::PoseManifold)
                  .set("KEYS_PER_SITE", kKeysPerSite)) {
    for (DenseLayer& dense : layers) layers_.emplace_back(workspace, std::move(dense));
  }

  std::unique_ptr<Job> makeJob() override { return std::make_unique<ShaderJob>(*this); }

 private:
  class ShaderJob : public Job {
   public:
    explicit ShaderJob(ShaderNetwork& network) : network_(&network), list_(network.workspace_->device()) {}

    void start(Pyramid& pyramid, const std::shared_ptr<const WindowPlan>& plan, float floor) override {
      const std::size_t sheets = plan->sheets().size();
      list_.open(std::size_t{kOutputPairs} * plan->firstSite(sheets));
      for (int sheet = 0; sheet < static_cast<int>(sheets); ++sheet)
        network_->run(pyramid.render(sheet), plan->sheets()[sheet].size, plan->firstSite(sheet), floor, list_);
      list_.close();
    }

    std::span<const engine::AppendList::Entry> finish() override { return list_.read(); }

   private:
    ShaderNetwork* network_;
    engine::AppendList list_;
  };

  void run(const engine::Texture& atlas, cv::Size sheet, int firstSite, float floor, const engine::AppendList& list) {
    const engine::Texture* maps = &atlas;
    for (ShaderLayer& layer : layers_) maps = &layer.run(*maps, sheet);
    const cv::Size sites = sheet / layers_.back().step();
    list_.run(workspace_->texture("logits", {Format::R32F, sites}), {{"maps", *maps},
                                                                     {"mapSize", sites},
                                                                     {"firstSite", firstSite},
                                                                     {"leastLogit", floor},
                                                                     {"ListCounter", list.counter()},
                                                                     {"ListEntries", list.entries()}});
  }

  engine::Workspace* workspace_;
  std::vector<ShaderLayer> layers_;
  engine::Pass list_;
};

}  // namespace

std::unique_ptr<DenseNetwork> makeShaderNetwork(engine::Workspace& workspace, std::vector<DenseLayer> layers,
                                                Head head) {
  return std::make_unique<ShaderNetwork>(workspace, std::move(layers), head);
}

}  // namespace fragsight
