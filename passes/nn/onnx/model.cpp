#include "passes/nn/onnx/model.hpp"

#include <ranges>

#include "engine/fail.hpp"
#include "passes/common/model_cache.hpp"
#include "passes/common/whole_file.hpp"
#include "passes/nn/onnx/operators.hpp"

namespace fragsight::nn::onnx {
namespace {

/// The step's inputs, and what its branches take from outside themselves.
std::vector<std::string> namesReadBy(const Step& step) {
  std::vector<std::string> names = step.inputs;
  for (const auto& [name, attribute] : step.attributes) {
    if (!attribute.body) continue;
    std::set<std::string> own;
    std::vector<std::string> inner;
    for (const auto& each : attribute.body->steps) {
      own.insert(each->outputs.begin(), each->outputs.end());
      std::ranges::move(namesReadBy(*each), std::back_inserter(inner));
    }
    for (const TensorInfo& input : attribute.body->inputs) own.insert(input.name);
    for (const TensorInfo& output : attribute.body->outputs) inner.push_back(output.name);
    std::ranges::copy_if(inner, std::back_inserter(names), [&](const std::string& tensor) {
      return !own.contains(tensor) && !attribute.body->initializers.contains(tensor);
    });
  }
  std::erase(names, "");
  return names;
}

/// The steps that the outputs need, in an order that works.
std::vector<std::shared_ptr<const Step>> sortedSteps(const Body& body, const std::vector<TensorInfo>& outputs) {
  std::map<std::string, std::size_t> makers;
  std::set<std::string> given;
  for (const TensorInfo& input : body.inputs) given.insert(input.name);
  for (const auto& [name, tensor] : body.initializers) given.insert(name);
  for (std::size_t i = 0; i < body.steps.size(); ++i) {
    for (const std::string& name : body.steps[i]->outputs) {
      if (!name.empty() && (given.contains(name) || !makers.emplace(name, i).second))
        fail(ErrorKind::Model, "the tensor '{}' is given twice", name);
    }
  }
  enum class State { New, Open, Done };
  std::vector<State> states(body.steps.size());
  std::vector<std::shared_ptr<const Step>> sorted;
  // Each entry is a step that is open, with the tensors that it still waits for. The first stands for the outputs.
  std::vector<std::pair<std::size_t, std::vector<std::string>>> path(1);
  for (const TensorInfo& output : std::views::reverse(outputs)) path[0].second.push_back(output.name);
  while (path.size() > 1 || !path[0].second.empty()) {
    auto& [step, waiting] = path.back();
    if (waiting.empty()) {
      states[step] = State::Done;
      sorted.push_back(body.steps[step]);
      path.pop_back();
      continue;
    }
    const std::string name = std::move(waiting.back());
    waiting.pop_back();
    if (given.contains(name)) continue;
    const auto maker = makers.find(name);
    if (maker == makers.end()) fail(ErrorKind::Model, "it has no tensor '{}'", name);
    if (states[maker->second] == State::Open) fail(ErrorKind::Model, "its graph has a cycle through '{}'", name);
    if (states[maker->second] == State::Done) continue;
    states[maker->second] = State::Open;
    std::vector<std::string> needed = namesReadBy(*body.steps[maker->second]);
    std::ranges::reverse(needed);
    path.emplace_back(maker->second, std::move(needed));
  }
  return sorted;
}

void findFixed(std::span<const std::shared_ptr<const Step>> steps, std::set<std::string>& fixed) {
  for (const auto& step : std::views::reverse(steps)) {
    const Operator* known = operatorNamed(step->op);
    const bool needed =
        std::ranges::any_of(step->outputs, [&](const std::string& name) { return fixed.contains(name); });
    for (std::size_t i = 0; known != nullptr && i < step->inputs.size(); ++i) {
      const bool shapeAlone = step->op == "Shape" || step->op == "Size" || (step->op == "CastLike" && i == 1);
      if (!step->inputs[i].empty() && (i >= known->firstFixed || (needed && !shapeAlone)))
        fixed.insert(step->inputs[i]);
    }
    for (const auto& [name, attribute] : step->attributes) {
      if (!attribute.body) continue;
      for (const TensorInfo& output : needed ? attribute.body->outputs : std::vector<TensorInfo>())
        fixed.insert(output.name);
      findFixed(attribute.body->steps, fixed);
    }
  }
}

/// Reads only from the model's folder, so that a model from elsewhere cannot put other files into its outputs.
std::string readBeside(const std::filesystem::path& model, const std::string& location) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path named = model.parent_path() / location;
  const fs::path file = fs::weakly_canonical(fs::absolute(named), error);
  // A download cache links both files to another folder.
  const auto holds = [&](const fs::path& folder) { return std::ranges::mismatch(folder, file).in1 == folder.end(); };
  if (fs::path(location).is_absolute() || location.find('\0') != std::string::npos ||
      !(holds(fs::canonical(fs::absolute(model).parent_path())) || holds(fs::canonical(model).parent_path())))
    fail(ErrorKind::Model, "its external data must lie in the model's own folder, and {} does not", location);
  if (!fs::is_regular_file(file, error))
    fail(ErrorKind::Model, "its weights are in {}, which is missing; copy that file along with the model",
         named.string());
  return readWholeFile(file, kMaxMegabytes);
}

std::shared_ptr<const Model> wholeModel(const std::shared_ptr<const File>& file) {
  return std::make_shared<const Model>(file, file->body.outputs);
}

}  // namespace

void forEachStep(std::span<const std::shared_ptr<const Step>> steps, const std::function<void(const Step&)>& visit) {
  for (const auto& step : steps) {
    visit(*step);
    for (const auto& [name, attribute] : step->attributes) {
      if (attribute.body) forEachStep(attribute.body->steps, visit);
    }
  }
}

Model::Model(std::shared_ptr<const File> whole, std::vector<TensorInfo> wanted)
    : file(std::move(whole)),
      inputs(file->body.inputs),
      outputs(std::move(wanted)),
      steps(sortedSteps(file->body, outputs)) {
  if (outputs.empty()) fail(ErrorKind::Model, "it has no outputs");
  findFixed(steps, fixed);
  for (const TensorInfo& output : outputs) read.insert(output.name);
  forEachStep(steps, [this](const Step& step) {
    for (const std::string& name : namesReadBy(step)) read.insert(name);
  });
}

}  // namespace fragsight::nn::onnx

namespace fragsight {

NetworkModel NetworkModel::load(const std::filesystem::path& pathOrName) {
  const std::filesystem::path path = findModel(pathOrName);
  refuseCheckpoint(path);
  if (std::error_code missing; publishedModel(path.string()) != nullptr && !is_regular_file(path, missing))
    fail(ErrorKind::File, "{0} has not been downloaded; run `fragsight models get {0}`", path.string());
  std::string bytes = readWholeFile(path, nn::onnx::kMaxMegabytes);
  try {
    const auto beside = [&](const std::string& location) { return nn::onnx::readBeside(path, location); };
    return NetworkModel(nn::onnx::wholeModel(nn::onnx::parse(std::move(bytes), beside)));
  } catch (const Error& error) {
    fail(ErrorKind::Model, "the model {} cannot be used: {}", path.string(), error.what());
  }
}

NetworkModel NetworkModel::fromBytes(std::string_view bytes) {
  const auto none = [](const std::string& /*location*/) -> std::string {
    fail(ErrorKind::Model, "its weights are in another file; load the model by its path");
  };
  return NetworkModel(nn::onnx::wholeModel(nn::onnx::parse(std::string(bytes), none)));
}

NetworkModel NetworkModel::withOutputs(const std::vector<std::string>& names) const {
  const std::vector<TensorInfo>& declared = contents_->file->body.outputs;
  std::vector<TensorInfo> wanted;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(declared, name, &TensorInfo::name);
    wanted.push_back(found != declared.end() ? *found : TensorInfo{name});
  }
  try {
    return NetworkModel(std::make_shared<const nn::onnx::Model>(contents_->file, wanted));
  } catch (const Error& error) {
    fail(ErrorKind::Argument, "the model cannot give those outputs: {}", error.what());
  }
}

std::map<std::string, int> NetworkModel::operators() const {
  std::map<std::string, int> counts;
  nn::onnx::forEachStep(contents_->steps, [&](const nn::onnx::Step& step) { ++counts[step.op]; });
  return counts;
}

std::string NetworkModel::toBytes() const { return contents_->file->bytes; }
const std::vector<TensorInfo>& NetworkModel::inputs() const { return contents_->inputs; }
const std::vector<TensorInfo>& NetworkModel::outputs() const { return contents_->outputs; }
int NetworkModel::opset() const { return contents_->file->opset; }
const std::map<std::string, std::string>& NetworkModel::metadata() const { return contents_->file->metadata; }
std::vector<std::string> NetworkModel::problems() const { return nn::onnx::problemsOf(*contents_); }

const nn::onnx::Model& contentsOf(const NetworkModel& model) { return *model.contents_; }

}  // namespace fragsight
