#include "apps/python/settings.hpp"

namespace fragsight::python {
namespace {

Names namesOrNumbers(const std::vector<std::variant<int, std::string>>& given) {
  Names names(given.size());
  std::ranges::transform(given, names.begin(), [](const auto& one) {
    return std::visit([](const auto& value) { return fmt::format("{}", value); }, one);
  });
  return names;
}

Value readValue(const Option& option, const Options& options) {
  const char* name = option.name.c_str();
  if (option.optional && !options.has(name)) return {};
  switch (option.type) {
    case Option::Type::Bool:
      return options.get<bool>(name);
    case Option::Type::Integer: {
      const auto whole = options.get<std::int64_t>(name);
      const auto [lowest, highest] = option.limits;
      if (numberOf(whole) < lowest || numberOf(whole) > highest)
        options.refuse(name, fmt::format("it must be from {} to {}", lowest, highest));
      return whole;
    }
    case Option::Type::Number:
      return options.get<double>(name);
    case Option::Type::Choice:
      return option.choices[options.choice<std::size_t>(name, option.choices)];
    case Option::Type::Path:
      return options.get<std::filesystem::path>(name).string();
    case Option::Type::Size:
      return toValue(options.size(name));
    case Option::Type::Pairs: {
      Numbers numbers;
      for (const auto& [first, second] : options.get<std::vector<std::pair<double, double>>>(name))
        numbers.insert(numbers.end(), {first, second});
      return numbers;
    }
    case Option::Type::Names:
      if (py::isinstance<py::str>(options[name])) options.refuse(name, "it must be a list of names");
      if (option.name == "classes")
        return namesOrNumbers(options.get<std::vector<std::variant<int, std::string>>>(name));
      return options.get<Names>(name);
    case Option::Type::NamedNumbers: {
      const auto numbers = options.get<std::map<std::string, double>>(name);
      return NamedNumbers(numbers.begin(), numbers.end());
    }
    case Option::Type::NamedBytes:
      return options.get<NamedBytes>(name);
    case Option::Type::Model:
      return options.model("Model", name);
  }
  return {};
}

}  // namespace

Settings readSettings(const Spec& spec, const Options& options) {
  Settings settings = spec.defaults;
  for (const Option& option : spec.options) {
    // Only a pickle has the private ones.
    if (option.name.starts_with('_') && !options.has(option.name.c_str())) continue;
    option.set(settings, readValue(option, options));
  }
  if (spec.model) spec.model->decode(settings, options.model(spec.model->type.c_str()));
  if (spec.source) spec.source->read(settings);
  return settings;
}

}  // namespace fragsight::python
