#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "passes/nn/onnx/operators.hpp"

namespace fragsight::nn::onnx {
namespace {

struct Cure {
  std::vector<std::string_view> words;  ///< An operator whose name holds one of these has this cure.
  std::string_view text;
};

std::string_view cureFor(std::string_view op) {
  static const std::vector<Cure> kCures{
      {{"Quantize", "Dequantize", "QLinear", "Integer", "QGemm", "NBits"},
       "The model is quantised; use its float32 or float16 original, which runs in 16 bits here anyway."},
      {{"NonMaxSuppression", "NMS", "TopK", "NonZero", "ScatterND", "Compress", "RoiAlign", "Unique", "Detection"},
       "The graph picks its own detections; export it without NMS or other post-processing, or choose the tensors "
       "before that as the outputs."},
      {{"Attention", "Einsum", "Rotary", "Trilu", "LayerNorm", "RMSNorm", "GridSample", "CumSum", "Gelu"},
       "These belong to transformers; use a convolutional network, or run this one in ONNX Runtime."},
      {{"LSTM", "GRU", "RNN", "Loop", "Scan", "Sequence"},
       "The graph has a loop; export it by tracing, or run it in ONNX Runtime."},
      {{"."}, "These are another runtime's, or the model's own functions; export it with standard operators alone."}};
  for (const auto& [words, text] : kCures) {
    if (std::ranges::any_of(words, [&](std::string_view word) { return op.find(word) != std::string_view::npos; }))
      return text;
  }
  return "Export the model without that, or choose earlier tensors as the outputs.";
}

/// It is 0 unless the file states the tensor's shape.
int statedRank(const Model& model, const std::string& name) {
  const auto& stored = model.file->body.initializers;
  if (const auto found = stored.find(name); found != stored.end()) return rankOf(found->second.shape);
  const auto input = std::ranges::find(model.inputs, name, &TensorInfo::name);
  return input != model.inputs.end() ? rankOf(input->shape.value_or(Shape())) : 0;
}

/// What keeps a known operator from running, as a noun. It is empty if nothing does.
std::string unsupportedUse(const Model& model, const Step& step) {
  const auto attribute = [&](std::string_view name) {
    const Attribute* own = step.attribute(name);
    return own != nullptr ? *own : Attribute();
  };
  const bool convolves = step.op.starts_with("Conv");
  if (attribute("kernel_shape").numbers.size() > 2 ||
      (convolves && step.inputs.size() > 1 && statedRank(model, step.inputs[1]) > 4))
    return step.op + " in three dimensions";
  if (attribute("coordinate_transformation_mode").text == "tf_crop_and_resize") return "Resize that crops";
  // Before opset 14, a normalisation trains if it has outputs for its statistics, whether or not they are read.
  const bool givesStatistics =
      step.op == "BatchNormalization" && std::ssize(step.outputs) - std::ranges::count(step.outputs, "") > 1;
  if (givesStatistics || attribute("training_mode").numbers == std::vector{1.0}) return step.op + " in training mode";
  if (step.op != "Split" && step.op != "If" && step.op != "LayerNormalization") {
    for (std::size_t i = 1; i < step.outputs.size(); ++i) {
      if (model.read.contains(step.outputs[i])) return fmt::format("the further outputs of {}", step.op);
    }
  }
  if ((convolves || step.op.ends_with("Pool")) && !step.outputs.empty() && model.fixed.contains(step.outputs[0]))
    return "shapes or kernels that are worked out from the picture";
  return {};
}

/// The fewest tensors that carry all of the input, between the last convolution and the first step that cannot run.
std::set<std::string> narrowestCut(const Model& model) {
  std::map<std::string, std::size_t> lastRead;
  std::size_t lastConv = model.steps.size();
  for (std::size_t i = 0; i < model.steps.size(); ++i) {
    for (const std::string& name : model.steps[i]->inputs) lastRead[name] = i;
    if (model.steps[i]->op.starts_with("Conv")) lastConv = i;
  }
  for (const TensorInfo& output : model.outputs) lastRead[output.name] = model.steps.size();
  std::set<std::string> live;
  std::set<std::string> best;
  for (const TensorInfo& input : model.inputs) live.insert(input.name);
  for (std::size_t i = 0; i < model.steps.size(); ++i) {
    const Step& step = *model.steps[i];
    if (operatorNamed(step.op) == nullptr || !unsupportedUse(model, step).empty()) break;
    if (std::ranges::none_of(step.inputs, [&](const std::string& name) { return live.contains(name); })) continue;
    live.insert(step.outputs.begin(), step.outputs.end());
    std::erase_if(live, [&](const std::string& name) { return name.empty() || lastRead[name] <= i; });
    // A later cut would have more of the decoding, but may have dropped the scores already.
    const bool joins = step.op == "Concat";
    if (i >= lastConv && (best.empty() || live.size() < best.size() + (joins ? 1 : 0))) best = live;
  }
  return best;
}

}  // namespace

std::vector<std::string> problemsOf(const Model& model) {
  std::vector<std::string> problems;
  if (model.file->opset < kMinOpset || model.file->opset > kMaxOpset) {
    problems.push_back(
        fmt::format("Its opset is {}; export it with one from {} to {}, or convert it with onnx.version_converter.",
                    model.file->opset, kMinOpset, kMaxOpset));
  }
  std::map<std::string_view, std::set<std::string>> missing;
  forEachStep(model.steps, [&](const Step& step) {
    const std::string name = operatorNamed(step.op) == nullptr ? step.op : unsupportedUse(model, step);
    if (!name.empty() || step.op.empty()) missing[cureFor(operatorNamed(step.op) == nullptr ? name : "")].insert(name);
  });
  for (const auto& [cure, names] : missing)
    problems.push_back(fmt::format("Not supported: {}. {}", fmt::join(names, ", "), cure));
  if (const std::set<std::string> cut = missing.empty() ? std::set<std::string>() : narrowestCut(model); !cut.empty())
    problems.back() += fmt::format(" All of its convolutions run with --tensor {}", fmt::join(cut, " --tensor "));
  return problems;
}

}  // namespace fragsight::nn::onnx
