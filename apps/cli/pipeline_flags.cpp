#include "apps/cli/pipeline_flags.hpp"

#include <CLI/CLI.hpp>
#include <charconv>

#include "engine/fail.hpp"
#include "passes/common/model_cache.hpp"
#include "passes/common/text.hpp"

namespace fragsight::cli {
namespace {

int parseFrame(const std::string& asTyped, const std::string& text) {
  int frame = -1;
  const std::string digits(trimmed(text));
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), frame);
  if (error != std::errc() || *end != '\0' || frame < 0)
    fail(ErrorKind::Argument, "{}: after the @ it takes a frame's number, from 0", asTyped);
  return frame;
}

batch::Outline parseOutline(const std::string& flag, const std::string& text) {
  const std::string asTyped = flag + " " + text;
  const std::size_t at = text.find('@');
  const std::optional<int> frame =
      at == std::string::npos ? std::optional<int>() : parseFrame(asTyped, text.substr(at + 1));
  const std::vector<float> n = numbersTyped(text.substr(0, at)).value_or(std::vector<float>());
  const bool box = flag == "--box";
  if (n.size() != (box ? 4 : 8)) {
    fail(ErrorKind::Argument, "{}: it takes {}", asTyped,
         box ? "four numbers, x,y,width,height" : "eight numbers, x1,y1,x2,y2,x3,y3,x4,y4");
  }
  if (box) return {asTyped, quadOf(cv::Rect2f(n[0], n[1], n[2], n[3])), frame};
  return {asTyped, {{{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}, {n[6], n[7]}}}, frame};
}

template <typename Type>
CLI::Option* addValueFlag(CLI::App& command, const Option& option, const std::function<void(const Value&)>& take) {
  const auto convert = [take, flag = option.flag, limits = option.limits](const Type& typed) {
    const Value value = toValue(typed);
    if (std::holds_alternative<std::int64_t>(value))
      requireRange(flag.c_str(), numberOf(value), limits.lowest, limits.highest);
    take(value);
  };
  return command.add_option_function<Type>(option.flag, convert, option.helpWithRange());
}

}  // namespace

std::string helpFor(const Spec& spec) {
  // The help of a pipeline with no model of its own names the kind that it takes, and its command takes one more.
  const bool takesTwoKinds = variantOf(spec) != nullptr && spec.model->standard.empty();
  return takesTwoKinds ? spec.help + ", or with a network" : spec.help;
}

CLI::Option* addFlag(CLI::App& command, const Option& option, const Value& standard,
                     const std::function<void(const Value&)>& take) {
  using enum Option::Type;
  if (option.parse != nullptr) {
    const auto parse = [take, parse = option.parse](const fragsight::Names& typed) { take(parse(typed)); };
    const bool isList = option.type != Size && option.type != Model;
    return command
        .add_option_function<fragsight::Names>(option.flag, parse, option.help + (isList ? "; may repeat" : ""))
        ->type_name(option.syntax)
        ->allow_extra_args(false);
  }
  if (option.type == Bool) {
    return command.add_flag_function(
        option.flag, [take](std::int64_t count) { take(count > 0); }, option.help);
  }
  if (option.type == Choice) {
    CLI::Option* flag =
        addValueFlag<std::string>(command, option, take)->transform(CLI::IsMember(option.choices, CLI::ignore_case));
    return isEmpty(standard) ? flag : flag->default_str(std::get<std::string>(standard));
  }
  if (option.type == Path) return addValueFlag<std::string>(command, option, take)->required();
  if (option.type != Integer && option.type != Number)
    throw std::logic_error(fmt::format("{} needs a function that parses it", option.flag));
  CLI::Option* flag = option.type == Integer ? addValueFlag<std::optional<std::int64_t>>(command, option, take)
                                             : addValueFlag<std::optional<double>>(command, option, take);
  return isEmpty(standard) ? flag : flag->default_str(fmt::format("{:g}", numberOf(standard)));
}

void addBindingFlag(CLI::App& command, std::map<std::string, std::string>& paths) {
  const auto take = [&paths](const Names& typed) {
    for (const std::string& binding : typed) {
      const std::size_t equals = binding.find('=');
      if (equals == std::string::npos)
        fail(ErrorKind::Argument, "--input {} is not NAME=PATH; write it as --input right=right.png", binding);
      paths[binding.substr(0, equals)] = binding.substr(equals + 1);
    }
  };
  command.add_option_function<Names>("--input", take, "A picture, folder or video for a further input; may repeat")
      ->type_name("NAME=PATH")
      ->allow_extra_args(false);
}

PipelineFlags::PipelineFlags(CLI::App& command, const Spec& spec, Use use)
    : command_(&command), spec_(&spec), variant_(variantOf(spec)) {
  if (spec.model) {
    model_ = "default";
    command
        .add_option("--model", model_, spec.model->help + (variant_ != nullptr ? "; or " + variant_->model->help : ""))
        ->required(spec.model->standard.empty());
  }
  if (spec.history == Spec::History::Objects) {
    command.add_option("--box", "An object in the first frame, or in that one; may repeat")
        ->type_name("X,Y,W,H[@FRAME]")
        ->take_all();
    command.add_option("--quad", "Or its four corners, in order; may repeat")
        ->type_name("X1,Y1,...,X4,Y4[@FRAME]")
        ->take_all();
  }
  const auto add = [&](const Spec& owner, const Option& option) {
    return addFlag(command, option, option.get(owner.defaults),
                   [this, &option](const Value& value) { given_[option.flag] = value; });
  };
  const auto offered = [use](const Option& option) {
    return !option.flag.empty() && (!option.batchOnly || use != Use::Viewer);
  };
  for (const Option& option : spec.options) {
    if (offered(option)) add(spec, option);
  }
  if (variant_ == nullptr) return;
  for (const Option& option : variant_->options) {
    if (offered(option) && command.get_option_no_throw(option.flag) == nullptr)
      add(*variant_, option)->group("With a network");
  }
}

const Spec& PipelineFlags::spec() const { return variant_ != nullptr && namesNetwork(model_) ? *variant_ : *spec_; }

Settings PipelineFlags::settings() const {
  const Spec& chosen = spec();
  Settings settings = chosen.defaults;
  for (const auto& [flag, value] : given_) {
    const auto option = std::ranges::find(chosen.options, flag, &Option::flag);
    if (option != chosen.options.end()) {
      option->set(settings, value);
    } else if (flag != cudaOption().flag || cuda() == Cuda::On) {
      fail(ErrorKind::Argument, "{} is {} a network in an ONNX file, and the model {} is {}", flag,
           &chosen == spec_ ? "only for" : "not for", model_, &chosen == spec_ ? "none" : "one");
    }
  }
  if (chosen.model) chosen.model->load(settings, model_);
  return settings;
}

Names PipelineFlags::models() const {
  Names models;
  if (spec_->model) models.push_back(model_);
  for (const Option& option : spec().options) {
    if (option.type == Option::Type::Model && given_.contains(option.flag))
      models.push_back(command_->get_option(option.flag)->results().back());
  }
  return models;
}

std::optional<Cuda> PipelineFlags::cuda() const {
  const Option* option = spec_->find("cuda");
  if (option == nullptr) return std::nullopt;
  const auto given = given_.find(option->flag);
  const Value value = given != given_.end() ? given->second : option->get(spec_->defaults);
  return static_cast<Cuda>(indexOfChoice(option->name, option->choices, value));
}

std::vector<batch::Outline> PipelineFlags::outlines() const {
  std::vector<batch::Outline> outlines;
  std::map<std::string, std::size_t> seen;
  for (const CLI::Option* option : command_->parse_order()) {
    const std::string flag = option->get_name();
    if (flag == "--box" || flag == "--quad") outlines.push_back(parseOutline(flag, option->results().at(seen[flag]++)));
  }
  return outlines;
}

}  // namespace fragsight::cli
