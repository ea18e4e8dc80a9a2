#include "apps/cli/pipeline_flags.hpp"

#include <CLI/CLI.hpp>
#include <sstream>

#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

batch::Outline parseOutline(const std::string& flag, const std::string& text) {
  const std::string asTyped = flag + " " + text;
  std::vector<float> n;
  std::string spaced = text;
  std::ranges::replace_if(
      spaced, [](char letter) { return std::string_view(",;[]()").find(letter) != std::string_view::npos; }, ' ');
  std::istringstream words(spaced + ' ');
  for (float number = 0; words >> number;) n.push_back(number);
  const bool box = flag == "--box";
  if (!words.eof() || n.size() != (box ? 4 : 8)) {
    fail(ErrorKind::Argument, "{}: it takes {}", asTyped,
         box ? "four numbers, x,y,width,height" : "eight numbers, x1,y1,x2,y2,x3,y3,x4,y4");
  }
  if (box) return {asTyped, quadOf(cv::Rect2f(n[0], n[1], n[2], n[3]))};
  return {asTyped, {{{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}, {n[6], n[7]}}}};
}

template <typename Type>
CLI::Option* addValueFlag(CLI::App& command, const Option& option, const std::function<void(const Value&)>& take) {
  const auto convert = [take, flag = option.flag, limits = option.limits](const Type& typed) {
    const Value value = toValue(typed);
    if (std::holds_alternative<std::int64_t>(value))
      requireRange(flag.c_str(), numberOf(value), limits.lowest, limits.highest);
    take(value);
  };
  return command.add_option_function<Type>(option.flag, convert, option.help);
}

}  // namespace

void addFlag(CLI::App& command, const Option& option, const Value& standard,
             const std::function<void(const Value&)>& take) {
  using enum Option::Type;
  if (option.parse != nullptr) {
    const auto parse = [take, parse = option.parse](const fragsight::Names& typed) { take(parse(typed)); };
    command.add_option_function<fragsight::Names>(option.flag, parse, option.help + "; may repeat")
        ->type_name(option.syntax)
        ->allow_extra_args(false);
  } else if (option.type == Bool) {
    command.add_flag_function(
        option.flag, [take](std::int64_t count) { take(count > 0); }, option.help);
  } else if (option.type == Choice) {
    CLI::Option* flag =
        addValueFlag<std::string>(command, option, take)->transform(CLI::IsMember(option.choices, CLI::ignore_case));
    if (!isEmpty(standard)) flag->default_str(std::get<std::string>(standard));
  } else if (option.type == Path) {
    addValueFlag<std::string>(command, option, take)->required();
  } else if (option.type == Integer || option.type == Number) {
    CLI::Option* flag = option.type == Integer ? addValueFlag<std::optional<std::int64_t>>(command, option, take)
                                               : addValueFlag<std::optional<double>>(command, option, take);
    if (!isEmpty(standard)) flag->default_str(fmt::format("{:g}", numberOf(standard)));
  } else {
    throw std::logic_error(fmt::format("{} needs a function that parses it", option.flag));
  }
}

PipelineFlags::PipelineFlags(CLI::App& command, const Spec& spec, Use use)
    : command_(&command), spec_(&spec), settings_(spec.defaults) {
  if (spec.model) {
    model_ = "default";
    command.add_option("--model", model_, spec.model->help)->required(spec.model->standard.empty());
  }
  if (spec.history == Spec::History::Objects) {
    command.add_option("--box", "An object in the first frame; may repeat")->type_name("X,Y,W,H")->take_all();
    command.add_option("--quad", "Or its four corners, in order; may repeat")->type_name("X1,Y1,...,X4,Y4")->take_all();
  }
  for (const Option& option : spec.options) {
    if (option.flag.empty() || (option.batchOnly && use == Use::Viewer)) continue;
    addFlag(command, option, option.get(settings_),
            [this, &option](const Value& value) { option.set(settings_, value); });
  }
}

Settings PipelineFlags::settings() const {
  Settings settings = settings_;
  if (spec_->model) spec_->model->load(settings, model_);
  return settings;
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
