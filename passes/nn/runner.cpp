#include "passes/nn/runner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/fail.hpp"

namespace fragsight::nn {
namespace {

constexpr std::size_t kMaxLoaded = 16;
constexpr std::size_t kFirstSteps = 3;
constexpr std::array<std::string_view, 16> kBindingNames{"T0", "T1", "T2",  "T3",  "T4",  "T5",  "T6",  "T7",
                                                         "T8", "T9", "T10", "T11", "T12", "T13", "T14", "T15"};

}  // namespace

/// Only the one that is used gets compiled.
struct Runner::Shaders {
  engine::Pass pass;
  engine::Kernel kernel;
};

/// What a piece of code needs on the device.
struct Runner::Bound {
  Shaders* shaders;
  engine::Buffer sizes;
  std::vector<std::shared_ptr<Storage>> tables;  ///< It is null for a binding that is a tensor.
};

struct Runner::Loaded {
  std::string key;
  Plan plan;
  std::vector<Bound> steps{};
  std::map<std::pair<std::string, std::vector<Id>>, std::pair<Code, Bound>> readings{};
};

std::vector<Tensor> Download::finish() {
  done_.wait();
  std::vector<Tensor> tensors = tensors_;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (const int count = productOf(tensors[i].shape); count > 0) tensors[i].values = storage_[i].read(count);
  }
  return tensors;
}

Runner::Runner(engine::Workspace& workspace, const Options& options) : workspace_(&workspace), options_(options) {}
Runner::~Runner() = default;

const Plan& Runner::plan() const { return loaded_.front().plan; }

std::shared_ptr<Storage> Runner::tableFor(const Code::Binding& binding, const Plan& plan) {
  const Node& node = plan.graph[binding.node];
  const std::optional<Layout>& layout = plan.fusion.layouts[binding.node];
  const auto* conv = node.as<Conv>();
  // A table lives only as long as a plan that holds these values, so their addresses tell it from others.
  std::weak_ptr<Storage>& known =
      binding.weights
          ? tables_[{conv->weights.get(), conv->bias.get(),
                     fmt::format("{} {} {} {}", plan.target.kernels, static_cast<int>(binding.weights->order),
                                 binding.weights->taps, conv->groups)}]
          : tables_[{node.as<Constant>()->values.get(), nullptr,
                     fmt::format("{} {} {}", plan.target.kernels, layout.value().lane, textOf(node.shape))}];
  std::shared_ptr<Storage> table = known.lock();
  if (table) return table;
  known = table = std::make_shared<Storage>(workspace_->device(), plan.target.kernels);
  const Table words = binding.weights ? binding.weights->pack(*conv) : packConstant(node, layout.value());
  table->assign(std::as_bytes(std::span(words)));
  return table;
}

Runner::Bound Runner::bind(const Code& code, const Plan& plan, const std::string& name,
                           const engine::Defines& defines) {
  std::unique_ptr<Shaders>& shaders = shaders_[name + code.text];
  if (!shaders) {
    const auto lines = engine::Includer(engine::embeddedShader).expand(engine::linesOf("<layer>", code.text));
    shaders = std::make_unique<Shaders>(
        Shaders{{*workspace_, name, {}, defines, lines}, {*workspace_, name, {}, defines, lines}});
  }
  const auto sizes = std::as_bytes(std::span(code.sizes));
  Bound bound{shaders.get(), {workspace_->device(), engine::Buffer::Kind::Private, sizes.size(), sizes.data()}, {}};
  for (const Code::Binding& binding : code.bindings) {
    const bool isTable = binding.weights || plan.graph[binding.node].is<Constant>();
    bound.tables.push_back(isTable ? tableFor(binding, plan) : nullptr);
  }
  return bound;
}

void Runner::select(const std::string& key, const std::function<Graph()>& build) {
  const auto known = std::ranges::find(loaded_, key, &Loaded::key);
  if (known == loaded_.begin() && known != loaded_.end()) return;
  tensors_.clear();
  if (known != loaded_.end()) return loaded_.splice(loaded_.begin(), loaded_, known);

  const engine::Device& device = workspace_->device();
  const Graph graph = build();
  Target target{options_.precision == Precision::Fp16,
                options_.fuse,
                workspace_->usesKernels(),
                device.info().software,
                device.cores(),
                !device.info().software && !device.hasManyRegisters()};
  Loaded loaded{key, {graph, target, options_.keepTensors}};
  if (target.kernels && loaded.plan.largestBytes > device.storageBlockBytes()) {
    target.kernels = false;  // A texture can be larger than a storage block.
    loaded.plan = {graph, target, options_.keepTensors};
  }
  if (loaded.plan.bytes > options_.maxMegabytes * 1e6) {
    fail(ErrorKind::Argument,
         "the network would take {:.0f} MB, past the limit of {:g} MB; give it a smaller input or batch, or raise the "
         "limit",
         loaded.plan.bytes / 1e6, options_.maxMegabytes);
  }
  for (const Plan::Step& step : loaded.plan.steps) loaded.steps.push_back(bind(step.code, loaded.plan, "layer", {}));
  loaded_.push_front(std::move(loaded));
  if (loaded_.size() > kMaxLoaded) loaded_.pop_back();
  std::erase_if(tables_, [](const auto& table) { return table.second.expired(); });
}

void Runner::gatherArguments(const Code& code, const Bound& bound) {
  arguments_.clear();
  arguments_.emplace_back("Sizes", bound.sizes.whole());
  for (std::size_t i = 0; i < code.bindings.size(); ++i) {
    const Storage& storage = bound.tables[i] ? *bound.tables[i] : *tensors_[code.bindings[i].node];
    arguments_.emplace_back(kBindingNames.at(i), storage.argument());
  }
}

void Runner::runStep(const Plan::Step& step, const Bound& bound, std::span<const engine::Argument> source) {
  Storage& target = *tensors_[step.root];
  target.reshape(plan().itemsOf(step.root), plan().fusion.layouts[step.root].value().planes());
  gatherArguments(step.code, bound);
  if (step.code.readsSource) arguments_.insert(arguments_.end(), source.begin(), source.end());
  const std::string& name = plan().graph[step.root].name;
  if (!plan().target.kernels) {
    bound.shaders->pass.timeAs(name);
    return bound.shaders->pass.run(target.texture(), arguments_);
  }
  constexpr int kMaxAcross = 65535;
  const int rows = divideUp(step.code.workGroups, kMaxAcross);
  arguments_.emplace_back("Target", target.argument());
  bound.shaders->kernel.timeAs(name);
  bound.shaders->kernel.dispatch({divideUp(step.code.workGroups, rows), rows}, arguments_);
}

void Runner::prepareDownload(Download& download) {
  const Graph& graph = plan().graph;
  download.done_.wait();
  if (std::exchange(download.buffers_, plan().target.kernels) != plan().target.kernels) download.storage_.clear();
  download.tensors_.clear();
  download.storage_.reserve(graph.outputs.size());
  for (const Id output : graph.outputs) {
    download.tensors_.push_back({graph.wholeShapeOf(output), {}, graph[output].type});
    // A kernel writes straight into the host's memory.
    if (download.storage_.size() < download.tensors_.size())
      download.storage_.emplace_back(workspace_->device(), download.buffers_, engine::Buffer::Kind::MappedForReading);
    tensors_[output] = &download.storage_[download.tensors_.size() - 1];
  }
}

void Runner::run(const Inputs& inputs, Download* download) {
  const Plan& plan = this->plan();
  engine::Device& device = workspace_->device();
  tensors_.assign(plan.graph.size(), nullptr);
  try {
    for (Id id = 0; id < plan.graph.size(); ++id) {
      if (plan.slotOf[id] == kNone) continue;
      const Plan::Slot& slot = plan.slots[plan.slotOf[id]];
      const auto kind =
          slot.kind == Plan::Slot::kForInputs ? engine::Buffer::Kind::Device : engine::Buffer::Kind::Private;
      tensors_[id] =
          &slots_.try_emplace({plan.target.kernels, slot.kind, slot.number}, device, plan.target.kernels, kind)
               .first->second;
      if (const auto* input = plan.graph[id].as<Input>()) {
        engine::Fence::afterStores(device);
        tensors_[id]->assign(std::as_bytes(std::span(inputs.tensors[input->index].values)));
      }
    }
    if (download != nullptr) prepareDownload(*download);
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
      if (plan.target.kernels && i > 0 && plan.steps[i].wave != plan.steps[i - 1].wave)
        engine::Device::afterBufferStores();
      runStep(plan.steps[i], loaded_.front().steps[i], inputs.source);
      // The device works on the first layers while the host issues the rest. More flushes cost more than they gain.
      if (plan.target.kernels && i == kFirstSteps) engine::Device::flush();
    }
    if (plan.target.kernels) engine::Device::afterStores();
    engine::Device::checkErrors("running a network");
  } catch (...) {
    tensors_.clear();
    throw;
  }
  if (download == nullptr) return;
  for (const Id output : plan.graph.outputs) {
    if (plan.itemsOf(output) > 0) tensors_[output]->startReading();
  }
  download->done_ = engine::Fence::afterStores(device);
  engine::Device::flush();
}

std::vector<std::pair<std::string, Id>> Runner::keptTensors() const {
  std::vector<std::pair<std::string, Id>> kept;
  if (tensors_.empty()) return kept;
  for (const Plan::Step& step : plan().steps) {
    const Node& node = plan().graph[step.root];
    if (!node.named || !plan().keeps(step.root)) continue;
    // An output has the name of the tensor that it copies.
    std::erase_if(kept, [&](const auto& earlier) { return earlier.first == node.name; });
    kept.emplace_back(node.name, step.root);
  }
  return kept;
}

Id Runner::keptTensor(std::string_view name) const {
  std::vector<std::string> names;
  for (const auto& [own, id] : keptTensors()) {
    if (own == name) return id;
    names.push_back(own);
  }
  if (names.empty()) fail(ErrorKind::Argument, "there is no tensor '{}' yet; run the network first", name);
  fail(ErrorKind::Argument, "there is no tensor '{}'; choose from {}{}", name, fmt::join(names, ", "),
       options_.keepTensors ? "" : ", or have the inner tensors kept");
}

void Runner::read(const Reading& reading, engine::Texture& target, const std::vector<engine::Argument>& arguments) {
  auto& readings = loaded_.front().readings;
  auto found = readings.find({reading.name, reading.tensors});
  if (found == readings.end()) {
    Code code = codeForReading(plan().graph, plan().fusion, plan().target, reading.tensors, reading.file);
    Bound bound = bind(code, plan(), reading.name, reading.defines);
    found = readings.try_emplace({reading.name, reading.tensors}, std::move(code), std::move(bound)).first;
  }
  const auto& [code, bound] = found->second;
  gatherArguments(code, bound);
  arguments_.insert(arguments_.end(), arguments.begin(), arguments.end());
  bound.shaders->pass.run(target, arguments_);
}

}  // namespace fragsight::nn
